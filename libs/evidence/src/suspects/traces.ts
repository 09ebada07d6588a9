import type { Sql } from '#libs/store';
import { groupBy } from '../lists.js';
import { levelOf } from '../patterns/severity.js';
import { type Period, periodSql } from '../selection/period.js';
import { SqlParams } from '../selection/sql-params.js';
import { fieldSql } from '../selection/filter-sql.js';

/** A span, or a log line written inside one. */
export interface Traced {
  id: number;
  /** Milliseconds, with their fraction. */
  at: number;
  entity: string;
  trace: string;
  pattern: number;
  failed: boolean;
  text: string;
}

export interface Span extends Traced {
  /** The entity and the operation. */
  operation: string;
  name: string;
  duration: number;
  parent?: Span;
  children: Span[];
  lines: Traced[];
}

interface Row extends Omit<Traced, 'failed'> {
  kind: string;
  level: string | null;
  span: string;
  parent: string | null;
  duration: number | null;
}

/** Of a busier window this many events are read, from one end, which keeps most of their traces whole. */
const MAX_EVENTS = 12_000;

export async function spansIn(
  sql: Sql,
  sources: string[],
  by: string,
  period: Period,
  end: 'first' | 'last',
): Promise<Span[]> {
  if (sources.length === 0) return [];
  const params = new SqlParams();
  const rows = await sql.query<Row>(
    `select id, date_part('epoch', at) * 1000 as at, ${fieldSql(by, params)} as entity, kind, pattern, left(text, 300) as text,
       labels ->> 'level' as level, trace_id as trace, span_id as span, parent_id as parent, numbers -> 'duration_ms' as duration
     from unnest(${params.add(sources, 'text[]')}) as wanted, lateral (
       select * from signals where source = wanted and ${periodSql(period, params)}
       order by at ${end === 'last' ? 'desc' : ''} limit ${Math.ceil(MAX_EVENTS / sources.length)}
     ) as events where span_id is not null and trace_id is not null`,
    params.values,
  );
  return treesOf(rows.filter(({ entity }) => entity !== null).sort((a, b) => a.at - b.at || a.id - b.id));
}

function treesOf(rows: Row[]): Span[] {
  const traced = ({ id, at, entity, trace, pattern, level, text }: Row): Traced => {
    return { id, at, entity, trace, pattern, text, failed: levelOf(level, text) === 'error' };
  };
  const lines = groupBy(
    rows.filter(({ kind }) => kind === 'log'),
    ({ trace, span }) => trace + span,
  );
  const spans = new Map<string, Span>();
  const parents = new Map<Span, string>();
  for (const row of rows.filter(({ kind }) => kind === 'span')) {
    const span: Span = {
      ...traced(row),
      failed: row.level === 'error',
      operation: `${row.pattern} ${row.entity}`,
      name: row.text.replace(/ \([\d.]+ms\).*/s, ''),
      duration: row.duration ?? 0,
      children: [],
      lines: lines.get(row.trace + row.span)?.map(traced) ?? [],
    };
    spans.set(row.trace + row.span, span);
    parents.set(span, row.trace + row.parent);
  }
  for (const span of spans.values()) {
    span.parent = spans.get(parents.get(span)!);
    span.parent?.children.push(span);
  }
  return [...spans.values()];
}

export function endOf({ at, duration }: Span): number {
  return at + duration;
}

/** The spans that another entity's span called. */
export function callsIn(spans: Span[]): (Span & { parent: Span })[] {
  return spans.filter(
    (span): span is Span & { parent: Span } => span.parent !== undefined && span.parent.entity !== span.entity,
  );
}
