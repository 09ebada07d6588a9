import { HOUR, MINUTE, SECOND } from '#libs/contracts';
import { type Incident, moments, scatter } from './incident.js';

const MEMORY =
  'The data volume filled up last month because WAL archiving was failing. ' +
  'Fixed by renewing the archive credentials; pg_wal then drained by itself.';

/** WAL archiving stops on db-1, and the data volume starts to fill. One line among thousands says why. */
export function fillingDisk(now: number): Incident {
  const [start, broke] = [now - 5 * HOUR, now - 80 * MINUTE];
  const disks = moments(start, now, MINUTE).flatMap((at, index) => {
    const reading = (host: string, mountpoint: string, used: number): object => {
      const used_pct = Math.round(used * 10 + scatter(index, 3)) / 10;
      return { type: 'disk', at, host, mountpoint, used_pct };
    };
    return [
      reading('db-1', '/var/lib/postgresql', 58 + (Math.max(0, at - broke) / HOUR) * 12),
      reading('db-1', '/', 41),
      // Neither of these is in trouble: one is full but flat, the other is emptied by log rotation.
      reading('db-2', '/var/lib/postgresql', 88),
      reading('web-1', '/var/log', 50 + (index % 20) * 1.5),
    ];
  });

  const line = (at: number, message: string, level: string = 'info'): object => {
    return { type: 'log', host: 'db-1', at, level, message };
  };
  const logs = [
    ...moments(start, now, 3 * SECOND).map((at, index) =>
      line(
        at,
        `duration: ${scatter(index, 40) + 2}.${index % 10} ms  execute order_by_id: id=${scatter(index, 90_000)}`,
      ),
    ),
    ...moments(start, now, 5 * MINUTE).map((at, index) =>
      line(at, `checkpoint complete: wrote ${3000 + scatter(index, 900)} buffers`),
    ),
    ...moments(start, broke, MINUTE).map((at, index) =>
      line(at, `archived write-ahead log file 00000001000004A2${(index + 4096).toString(16).padStart(8, '0')}`),
    ),
    line(broke, 'archive command failed: the token for bucket wal-archive has expired', 'error'),
  ];
  return {
    entity: 'db-1',
    posts: [
      { path: '/remember', body: { key: 'db-1', content: MEMORY } },
      { path: '/ingest/postgres_logs', body: logs },
      { path: '/ingest/disks', body: disks },
    ],
  };
}
