import type pg from 'pg';

export interface OpenTransactions {
  /** Virtual ids, which a transaction has before it first writes, when its `now()` is already fixed. */
  local: string[];
  /** A standby sees its primary's transactions only by their ids. Those that matter are below this one. */
  xmax: string;
}

/** Any role may read these columns. */
const OPEN_HERE = `select virtualxid from pg_locks join pg_stat_activity using (pid)
  where locktype = 'virtualxid' and datname = current_database() and pid <> pg_backend_pid()`;

export async function openTransactions(client: pg.Client): Promise<OpenTransactions> {
  const { rows } = await client.query<OpenTransactions>(
    `select array(${OPEN_HERE}) as local, pg_snapshot_xmax(pg_current_snapshot())::text as xmax`,
  );
  return rows[0]!;
}

export async function haveEnded(client: pg.Client, { local, xmax }: OpenTransactions): Promise<boolean> {
  const { rows } = await client.query<{ ended: boolean }>(
    `select not array(${OPEN_HERE}) && $1
       and (not pg_is_in_recovery() or pg_snapshot_xmin(pg_current_snapshot()) >= $2::xid8) as ended`,
    [local, xmax],
  );
  return rows[0]!.ended;
}
