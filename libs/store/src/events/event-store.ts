import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import copyStreams from 'pg-copy-streams';
import { cleanJson, cleanText, DAY, KEPT_KINDS, MINUTE, type NewEvent } from '#libs/contracts';
import { Database, lockUntilCommit, notify, type Transaction } from '../database/index.js';
import { patternId } from '../evidence/pattern-id.js';
import { OUTBOX_TOPIC, type SourceSummary } from './outbox.js';

/** No event is stamped further ahead of its receipt, so `at >= t` implies `ingested_at >= t - MAX_CLOCK_LEAD`. */
export const MAX_CLOCK_LEAD = 5 * MINUTE;

export interface AppendOptions {
  bypassCooldown?: boolean;
  /** False: stored, but no trigger is evaluated for it. */
  wake?: boolean;
}

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };

function cell(value: string | undefined): string {
  return value === undefined ? '\\N' : cleanText(value).replace(/[\\\t\n\r]/g, (character) => ESCAPES[character]!);
}

@Injectable()
export class EventStore {
  constructor(private readonly database: Database) {}

  async onModuleInit(): Promise<void> {
    await this.database.transaction(async (tx) => {
      await lockUntilCommit(tx, 'partitions');
      for (const day of [0, 1].map((ahead) => (Math.floor(Date.now() / DAY) + ahead) * DAY)) {
        const [from, to] = [day, day + DAY].map((ms) => new Date(ms).toISOString().slice(0, 10));
        await tx.query(
          `create table if not exists "signals_${from}" partition of signals for values from ('${from}') to ('${to}')`,
        );
      }
    });
  }

  /** Stores events in the caller's transaction, with their outbox row. Returns their ids. */
  async append(tx: Transaction, events: NewEvent[], options: AppendOptions = {}): Promise<number[]> {
    const now = Date.now();
    const summary: Record<string, SourceSummary> = {};
    for (const { source, at = now, numbers = {} } of events) {
      const sum = (summary[source] ??= { count: 0, earliest: at, latest: at, ranges: {} });
      sum.count++;
      sum.earliest = Math.min(sum.earliest, at);
      sum.latest = Math.max(sum.latest, at);
      for (const [name, value] of Object.entries(numbers)) {
        const [low, high] = sum.ranges[name] ?? [value, value];
        sum.ranges[name] = [Math.min(low, value), Math.max(high, value)];
      }
    }
    const [row] = await tx.query<{ first_id: number }>(
      `with ids as (select reserve_event_ids($1) as first_id), woken as (
         insert into outbox select first_id, first_id + $1 - 1, $2, catalog_version, $3, $4 from ids, instance where $5
       )
       insert into rollup_backlog select first_id, first_id + $1 - 1, $2 from ids returning first_id`,
      [events.length, new Date(now), options.bypassCooldown ?? false, summary, options.wake ?? true],
    );
    const ids = events.map((_, index) => row!.first_id + index);
    const lines = { signals: '', kept_events: '' };
    events.forEach((event, index) => {
      const times = [event.at ?? now, now].map((ms) => new Date(ms).toISOString());
      const { source, kind, key, type, labels, numbers, span, project, text, payload } = event;
      const json = [labels, numbers].map((value) => value && JSON.stringify(cleanJson(value)));
      const cells = [
        source,
        kind,
        key,
        type,
        ...json,
        span?.traceId,
        span?.spanId,
        span?.parentId,
        project,
        text,
        payload,
      ];
      lines[KEPT_KINDS.includes(kind) ? 'kept_events' : 'signals'] +=
        [ids[index], ...times, patternId(text), ...cells.map(cell)].join('\t') + '\n';
    });
    for (const [table, rows] of Object.entries(lines).filter(([, rows]) => rows)) {
      await pipeline(Readable.from([rows]), tx.client.query(copyStreams.from(`copy ${table} from stdin`)));
    }
    await notify(tx, OUTBOX_TOPIC);
    return ids;
  }
}
