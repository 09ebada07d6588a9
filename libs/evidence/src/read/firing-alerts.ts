import type { EventView } from '#libs/contracts';
import type { EvidenceReader } from '#libs/store';
import { type Lane, laneSql } from '../selection/selection.js';
import { SqlParams } from '../selection/sql-params.js';

/** The alerts that are firing, however long ago they began, newest first. Each one's time is its start. */
export async function firingAlerts(
  reader: EvidenceReader,
  lanes: Lane[],
  until: Date,
  limit: number,
): Promise<EventView[]> {
  const current = lanes.filter(({ match }) => !match.storedBefore);
  if (current.length === 0) return [];
  const params = new SqlParams();
  return reader.query<EventView>(
    `select event_id as id, starts_at as at, source, 'alert' as kind, key, type, text, labels, numbers from alerts
     where status = 'firing' and starts_at < ${params.add(until, 'timestamptz')}
       and (${current.map((lane) => `(${laneSql(lane, params)})`).join(' or ')})
     order by starts_at desc, event_id desc limit ${limit}`,
    params.values,
  );
}
