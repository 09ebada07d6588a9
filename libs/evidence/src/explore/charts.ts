import { Injectable } from '@nestjs/common';
import type { EvidenceScope, Histogram, HistogramRequest, Series, SeriesRequest } from '#libs/contracts';
import { Database } from '#libs/store';
import { ERROR_LEVELS } from '../patterns/severity.js';
import { changesIn } from '../read/changes.js';
import { containsSql, numberSql } from '../selection/filter-sql.js';
import { periodSql, windowOf } from '../selection/period.js';
import { signalsSql } from '../selection/selection.js';
import { Selections } from '../selection/selections.js';
import { SqlParams } from '../selection/sql-params.js';

type Frame = Omit<Histogram, 'buckets'>;

const MAX_CHANGES = 25;

@Injectable()
export class Charts {
  constructor(
    private readonly database: Database,
    private readonly selections: Selections,
  ) {}

  async histogram(scope: EvidenceScope, request: HistogramRequest): Promise<Histogram> {
    const params = new SqlParams();
    const isError = `lower((labels ->> 'level') collate "C") = any(${params.add(ERROR_LEVELS, 'text[]')})`;
    const [frame, rows] = await this.perStep<{ count: number; errors: number }>(scope, request, params, {
      select: `count(*), count(*) filter (where ${isError}) as errors`,
      where: request.contains ? containsSql('text', request.contains, params) : 'true',
    });
    const buckets = Array.from({ length: request.buckets }, (_, step) => {
      return { at: startOf(frame, step), count: 0, errors: 0, ...rows.get(step) };
    });
    return { ...frame, buckets };
  }

  async series(scope: EvidenceScope, request: SeriesRequest): Promise<Series> {
    const params = new SqlParams();
    const ofMetric = `case when type = ${params.add(request.field, 'text')} then (numbers -> 'value')::numeric end`;
    const value = `coalesce(${ofMetric}, ${numberSql(request.field, params)})`;
    const [frame, rows] = await this.perStep<Omit<Series['points'][number], 'at'>>(scope, request, params, {
      select: `count(*), avg(${value})::float8, min(${value})::float8, max(${value})::float8`,
      where: `${value} between -1e300 and 1e300`,
    });
    return { ...frame, points: [...rows].map(([step, row]) => ({ at: startOf(frame, step), ...row })) };
  }

  private async perStep<Row>(
    scope: EvidenceScope,
    request: Omit<HistogramRequest, 'contains'>,
    params: SqlParams,
    { select, where }: { select: string; where: string },
  ): Promise<[Frame, Map<number, Row>]> {
    const { lanes } = await this.selections.entity(scope, request.selector);
    const window = windowOf(request.window, request.until);
    const step_ms = (window.now.getTime() - window.since.getTime()) / request.buckets;
    const starts = Array.from({ length: request.buckets }, (_, step) =>
      startOf({ since: window.since, step_ms }, step),
    );
    const [rows, changes] = await Promise.all([
      this.database.query<Row & { step: number }>(
        `select width_bucket(at, ${params.add(starts, 'timestamptz[]')}) - 1 as step, ${select}
         from ${signalsSql(lanes, params)} where ${periodSql(window, params)} and ${where} group by 1 order by 1`,
        params.values,
      ),
      changesIn(this.database, lanes, window, MAX_CHANGES),
    ]);
    const frame = { since: window.since, until: window.now, step_ms, changes };
    return [frame, new Map(rows.map(({ step, ...row }) => [step, row as Row]))];
  }
}

function startOf({ since, step_ms }: Pick<Frame, 'since' | 'step_ms'>, step: number): Date {
  return new Date(since.getTime() + step * step_ms);
}
