import type { EventView } from '#libs/contracts';
import type { Sql } from '#libs/store';
import { groupBy, shareFairly } from '../lists.js';
import { containsSql } from '../selection/filter-sql.js';
import { keptSql } from '../selection/kept-sql.js';
import { type Period, periodSql } from '../selection/period.js';
import { type Lane, matchSql, type Selection } from '../selection/selection.js';
import { SqlParams } from '../selection/sql-params.js';

export const EVENT_COLUMNS = 'id, at, source, kind, key, type, text, labels, numbers';
export type EventRow = EventView;

export interface Search {
  period: Period;
  limit: number;
  contains?: string | null;
  /** Skips counting the signals that did not fit. */
  uncounted?: boolean;
}

export interface Newest {
  /** Oldest first. */
  events: EventRow[];
  leftOut: number;
  /** Counting stopped early, so more than `leftOut` were left out. */
  uncounted: boolean;
}

/** Counting a million events to say that they were left out would cost more than the read. */
const COUNT_LIMIT = 10_000;

/** The newest events of each source, with the selection's findings and memories whatever their age. */
export async function newestEvents(sql: Sql, selection: Selection, search: Search): Promise<Newest> {
  const signals = selection.lanes.map((lane) => newestInLane(sql, lane, search));
  return fairest(await Promise.all([newestKept(sql, selection, search), ...signals]), search.limit);
}

export async function newestSignals(sql: Sql, lanes: Lane[], search: Search): Promise<Newest> {
  return fairest(await Promise.all(lanes.map((lane) => newestInLane(sql, lane, search))), search.limit);
}

function fairest(found: Newest[], limit: number): Newest {
  const bySource = groupBy(found.flatMap(({ events }) => events).sort(newestFirst), ({ source }) => source);
  const events = shareFairly([...bySource.values()], limit).sort((a, b) => newestFirst(b, a));
  const matched = found.reduce((sum, { events, leftOut }) => sum + events.length + leftOut, 0);
  return { events, leftOut: matched - events.length, uncounted: found.some(({ uncounted }) => uncounted) };
}

export function newestFirst(a: { at: Date; id: number }, b: { at: Date; id: number }): number {
  return b.at.getTime() - a.at.getTime() || b.id - a.id;
}

async function newestInLane(sql: Sql, lane: Lane, search: Search): Promise<Newest> {
  const perSource = <Row>(sources: string[], select: (matching: string) => string): Promise<Row[]> => {
    const params = new SqlParams();
    const conditions = [matchSql(lane.match, params), periodSql(search.period, params), textSql(search, params)];
    const matching = `signals where source = wanted and ${conditions.join(' and ')}`;
    return sql.query<Row>(
      `select found.* from unnest(${params.add(sources, 'text[]')}) as wanted, lateral (${select(matching)}) as found`,
      params.values,
    );
  };
  const events = await perSource<EventRow>(
    lane.sources,
    (matching) => `select ${EVENT_COLUMNS} from ${matching} order by at desc, id desc limit ${search.limit}`,
  );
  const full = lane.sources.filter((name) => events.filter(({ source }) => source === name).length === search.limit);
  if (full.length === 0 || search.uncounted) return { events, leftOut: 0, uncounted: full.length > 0 };
  const counts = await perSource<{ count: number }>(
    full,
    (matching) => `select count(*) from (select from ${matching} limit ${COUNT_LIMIT}) as counted`,
  );
  const leftOut = counts.reduce((sum, { count }) => sum + Math.max(0, count - search.limit), 0);
  return { events, leftOut, uncounted: counts.some(({ count }) => count === COUNT_LIMIT) };
}

async function newestKept(sql: Sql, selection: Selection, search: Search): Promise<Newest> {
  const params = new SqlParams();
  const events = await sql.query<EventRow & { matched: number }>(
    `select ${EVENT_COLUMNS}, matched from (
       select *, count(*) over () as matched, row_number() over (partition by source order by at desc, id desc) as turn
       from ${keptSql(selection, params)} where ${textSql(search, params)}
     ) as ranked order by turn limit ${search.limit}`,
    params.values,
  );
  return { events, leftOut: (events[0]?.matched ?? 0) - events.length, uncounted: false };
}

function textSql({ contains }: Search, params: SqlParams): string {
  return contains ? containsSql('text', contains, params) : 'true';
}
