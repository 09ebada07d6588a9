import { fieldSql, filtersSql, type SqlParams } from '#libs/evidence';
import { MAX_CLOCK_LEAD, type Series } from '#libs/store';
import { type Input, seriesLabels } from './input.js';

/** One series over the event times after `since`, up to and including `until`. */
export interface Span {
  series: Series;
  since: number;
  /** Unset: with no end, since a sender's clock may run a little fast. */
  until?: number;
  /** Leaves out the events with a higher id: they were committed later. */
  upto?: number;
}

/** The columns that `events` and `alerts` share, and so all that a filter or a label can use. */
const COLUMNS = 'id, at, ingested_at, source, kind, key, type, text, labels, numbers';

export function millisSql(time: string): string {
  return `round(date_part('epoch', ${time}) * 1000)`;
}

export function seriesValuesSql(input: Input, params: SqlParams): string {
  const values = seriesLabels(input).map((name) => fieldSql(name, params));
  return `(array[${values.join(', ')}]::text[] collate "C")`;
}

/** The entity, or nothing where `group_by` takes its place. */
export function entitySql({ groupBy }: Input): string {
  return groupBy.length > 0 ? `''::text` : 'key';
}

export function inputSql({ sources, filters }: Input, params: SqlParams): string {
  return `source = any(${params.add(sources, 'text[]')}) and ${filtersSql(filters, params)}`;
}

export function stampedAfterSql(since: number, params: SqlParams): string {
  const [stamped, received] = [since, since - MAX_CLOCK_LEAD].map((ms) => params.add(new Date(ms), 'timestamptz'));
  return `at > ${stamped} and ingested_at >= ${received}`;
}

/** A table `span`, whose `n` is the index in `spans`. */
export function spansSql(input: Input, spans: Span[], params: SqlParams): string {
  const names = seriesLabels(input);
  const rows = spans.map(({ series: { key, labels }, since, until, upto }, n) => ({
    n,
    entity: key,
    vals: names.map((name) => (Object.hasOwn(labels, name) ? labels[name] : null)),
    since: new Date(since),
    until: until === undefined ? 'infinity' : new Date(until),
    upto: upto ?? Number.MAX_SAFE_INTEGER,
  }));
  return `jsonb_to_recordset(${params.add(rows, 'jsonb')})
    as span (n integer, entity text collate "C", vals text[] collate "C", since timestamptz, until timestamptz, upto bigint)`;
}

/** Whether a row of `events` or `alerts` belongs to the series of `span`. */
export function inSeriesSql(input: Input, params: SqlParams): string {
  const sameLabels = seriesLabels(input).length > 0 ? `${seriesValuesSql(input, params)} = span.vals` : 'true';
  if (input.groupBy.length > 0) return `${sameLabels} and ${inputSql(input, params)}`;
  // Written so that no index serves it: the entity's own index is the one to use.
  const inSources = `array_position(${params.add(input.sources, 'text[]')}, source) is not null`;
  return `key = span.entity and ${sameLabels} and ${inSources} and ${filtersSql(input.filters, params)}`;
}

/**
 * A FROM clause that pairs each `span` with its events, as `event`. An entity's events are found by its index, so the
 * cost goes by the series asked about. Groups have no index, and share one scan of their sources.
 */
export function spanEventsSql(input: Input, spans: Span[], params: SqlParams, newestOnly?: string): string {
  const earliest = spans.reduce((least, { since }) => Math.min(least, since), Infinity);
  const belongs = `${inSeriesSql(input, params)} and at > span.since and at <= span.until and id <= span.upto`;
  const table = spansSql(input, spans, params);
  if (input.groupBy.length > 0) {
    return `${table} join events as event on ${belongs} and ${stampedAfterSql(earliest, params)} and ${newestOnly ?? true}`;
  }
  const received = params.add(new Date(earliest - MAX_CLOCK_LEAD), 'timestamptz');
  return `${table} cross join lateral (
    select ${COLUMNS} from events where ${belongs} and ingested_at >= ${received}
    ${newestOnly ? `and ${newestOnly} order by at desc limit 1` : 'offset 0'}
  ) as event`;
}

/** Joins `newest`: the labels, source and time of receipt of the event with this id. */
export function newestSql(id: string, spans: Span[], params: SqlParams): string {
  const earliest = spans.reduce((least, { since }) => Math.min(least, since), Infinity);
  return `left join lateral (
    select labels, source, ${millisSql('ingested_at')} as received from events
    where id = ${id} and ingested_at >= ${params.add(new Date(earliest - MAX_CLOCK_LEAD), 'timestamptz')} limit 1
  ) as newest on true`;
}
