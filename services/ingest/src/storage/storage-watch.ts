import { statfs } from 'node:fs/promises';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { Problem, SECOND } from '#libs/contracts';
import { Background, Config, Health, type HealthNote } from '#libs/platform';
import { Database } from '#libs/store';

/** Left for the write-ahead log and for findings, since PostgreSQL stops on a disk that is truly full. */
const RESERVE_BYTES = 128 * 1024 * 1024;

const gauges = {
  bytes: new Gauge({ name: 'tares_db_bytes', help: 'The size of the database.' }),
  percent: new Gauge({ name: 'tares_storage_pct', help: 'The share of its room that the database uses.' }),
  paused: new Gauge({ name: 'tares_ingest_paused', help: '1 while ingest is paused for lack of room.' }),
  events: new Gauge({ name: 'tares_events_stored', help: "PostgreSQL's estimate of the events it holds." }),
};

/** Measures the database against its room, and pauses ingest before that runs out. */
@Injectable()
export class StorageWatch implements OnApplicationBootstrap {
  private readonly limit?: number;
  private percent: number | null = null;

  constructor(
    private readonly config: Config,
    private readonly background: Background,
    private readonly database: Database,
    health: Health,
  ) {
    this.limit = config.max_db_size ? parseSize(config.max_db_size) : undefined;
    health.watch('storage', () => this.note());
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.measure();
    this.background.every('storage', 5 * SECOND, () => this.measure());
  }

  assertRoom(): void {
    if (this.isOver(this.config.ingest_pause_pct)) throw new Problem(507, this.note().detail!);
  }

  private async measure(): Promise<void> {
    const [row] = await this.database.query<{ bytes: number; events: number; folder: string | null }>(
      `select pg_database_size(current_database()) as bytes,
         (select sum(pg_stat_get_live_tuples(relid))::bigint
          from (select relid from pg_partition_tree('signals') union select 'kept_events'::regclass) as tables) as events,
         (select setting from pg_settings where name = 'data_directory'
          and coalesce(host(inet_server_addr()), '::1') in ('127.0.0.1', '::1')) as folder`,
    );
    const { bytes, events, folder } = row!;
    // The private PostgreSQL may know the data folder only by a descriptor of its own.
    const path = folder?.startsWith('/proc/') ? this.config.home : folder;
    const disk = path ? await statfs(path).catch(() => undefined) : undefined;
    const onDisk = disk ? bytes + Math.max(0, disk.bavail * disk.bsize - RESERVE_BYTES) : Infinity;
    const room = Math.min(this.limit ?? Infinity, onDisk);
    this.percent = room === Infinity ? null : Math.round((1000 * bytes) / room) / 10;
    gauges.bytes.set(bytes);
    gauges.events.set(events);
    gauges.percent.set(this.percent ?? NaN);
    gauges.paused.set(Number(this.isOver(this.config.ingest_pause_pct)));
  }

  private isOver(percent: number): boolean {
    return this.percent !== null && this.percent >= percent;
  }

  private note(): HealthNote {
    const paused = this.isOver(this.config.ingest_pause_pct);
    if (!paused && !this.isOver(this.config.degraded_pct)) return { pct_used: this.percent };
    const detail =
      `Storage is ${this.percent}% full${paused ? ', so ingest is paused' : ''}. ` +
      `Free disk space, shorten FIRSTLOOK_RETENTION${this.limit ? ' or raise FIRSTLOOK_MAX_DB_SIZE' : ''}.`;
    return { status: 'degraded', pct_used: this.percent, detail };
  }
}

/** `10Gi`, `500MB` or a number of bytes. */
function parseSize(text: string): number {
  const [, amount, unit = '', binary] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?$/i.exec(text) ?? [];
  if (!Number(amount)) throw new Error('FIRSTLOOK_MAX_DB_SIZE: must be a size, such as 10Gi or 500MB');
  return Number(amount) * (binary ? 1024 : 1000) ** (unit ? 'kmgt'.indexOf(unit.toLowerCase()) + 1 : 0);
}
