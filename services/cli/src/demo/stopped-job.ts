import { DAY, HOUR } from '#libs/contracts';
import { type Incident, moments, scatter } from './incident.js';

/** A nightly backup misses its run after a change to its crontab. Nothing fails, so nothing alerts. */
export function stoppedJob(now: number): Incident {
  const nights = (service: string, last: number): object[] =>
    moments(last - 6 * DAY, last + 1, DAY).map((at, index) => {
      return { type: 'heartbeat', service, at, message: `finished in ${600 + scatter(index, 90)}s` };
    });
  const change = {
    type: 'config',
    service: 'nightly-backup',
    at: now - 14 * HOUR,
    message: 'moved /etc/cron.d/backup to /etc/cron.d/backup.cron',
  };
  return {
    entity: 'nightly-backup',
    posts: [
      { path: '/ingest/changes', body: change },
      {
        path: '/ingest/jobs',
        body: [...nights('nightly-backup', now - 27 * HOUR), ...nights('invoice-run', now - HOUR)],
      },
    ],
  };
}
