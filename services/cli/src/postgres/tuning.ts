import { totalmem } from 'node:os';
import { type DiskSpace, MEGABYTE } from '../folder/data-folder.js';

function megabytes(bytes: number, least: number, most: number): string {
  return `${Math.round(Math.min(most, Math.max(least, bytes / MEGABYTE)))}MB`;
}

/** For bulk ingest. `fsync`, `synchronous_commit` and `full_page_writes` stay on: a 202 means stored. */
export function tuning(disk: DiskSpace): Record<string, string | number> {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    max_connections: 200,
    // One query may lock every partition and its indexes.
    max_locks_per_transaction: 256,
    shared_buffers: megabytes(memory / 16, 32, 1024),
    effective_cache_size: megabytes(memory / 2, 128, 65_536),
    work_mem: megabytes(memory / 256, 4, 32),
    random_page_cost: 1.1,
    // Nothing replicates from it. Checkpoints are rare, yet the log never takes much of a small disk.
    wal_level: 'minimal',
    max_wal_senders: 0,
    wal_buffers: '16MB',
    max_wal_size: megabytes(disk.total / 40, 80, 2048),
    checkpoint_timeout: '15min',
    autovacuum_naptime: '20s',
    // A container's /dev/shm is too small for parallel queries.
    dynamic_shared_memory_type: 'sysv',
    timezone: 'UTC',
    // The log is not rotated while it runs, and statements may quote events.
    log_min_messages: 'fatal',
    log_min_error_statement: 'panic',
    log_checkpoints: 'off',
  };
}
