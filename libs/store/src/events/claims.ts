import { hash } from 'node:crypto';
import type { Sql, Transaction } from '../database/index.js';

export function claimId(...parts: (string | number)[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 32);
}

/** The ids that nobody had claimed. They are taken in order, so that two transactions cannot deadlock. */
export async function claim(tx: Transaction, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const rows = await tx.query<{ id: string }>(
    `insert into claims (id) select distinct id from unnest($1::uuid[]) as id order by id
     on conflict do nothing returning replace(id::text, '-', '') as id`,
    [ids],
  );
  return new Set(rows.map((row) => row.id));
}

/** Claims an id for the content with this digest. If it was taken, returns the digest that it was taken for. */
export async function claimFor(tx: Transaction, id: string, digest: string): Promise<string | undefined> {
  const won = await tx.query('insert into claims (id, digest) values ($1, $2) on conflict do nothing returning id', [
    id,
    digest,
  ]);
  if (won.length > 0) return undefined;
  return (await tx.query<{ digest: string }>('select digest from claims where id = $1', [id]))[0]?.digest;
}

/** Forgets some of the claims older than `before`, and says whether more are left. */
export async function expireClaims(sql: Sql, before: Date): Promise<boolean> {
  const batch = 10_000;
  const [row] = await sql.query<{ count: number }>(
    `with gone as (
       delete from claims where id = any(array(select id from claims where claimed_at < $1 limit $2)) returning 1
     ) select count(*) from gone`,
    [before, batch],
  );
  return row?.count === batch;
}
