import { queryOnce } from '../support/database.js';

export const INGEST_KEY = 'webhook-stored-ingest-key';

/** By table, partitions aside. */
export async function rowCounts(url) {
  const tables = await queryOnce(
    url,
    `select relname from pg_class where relnamespace = 'public'::regnamespace and relkind in ('r', 'p') and not relispartition`,
  );
  const counts = tables.map(({ relname }) => `'${relname}', (select count(*) from ${relname})`);
  const rows = await queryOnce(
    url,
    counts.map((pair) => `select jsonb_build_object(${pair}) as count`).join(' union all '),
  );
  return Object.assign({}, ...rows.map(({ count }) => count));
}
