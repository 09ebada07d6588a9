import pg from 'pg';
import { describeError } from '#libs/contracts';

/** The value of one SQL expression, on a connection of its own. */
export async function askDatabase<Value>(url: string, expression: string): Promise<Value> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  await client.connect().catch((error: unknown) => {
    throw new Error(`Cannot open the database (${describeError(error)}); check DATABASE_URL.`);
  });
  try {
    return (await client.query<{ value: Value }>(`select ${expression} as value`)).rows[0]!.value;
  } finally {
    await client.end();
  }
}

export function serverVersion(url: string): Promise<number> {
  return askDatabase(url, `current_setting('server_version_num')::int / 10000`);
}
