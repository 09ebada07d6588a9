import { startPostgres } from './global-postgres.js';

/** One PostgreSQL for the whole run. Each test file makes a database on it. */
export default async function setUp() {
  if (process.env.TEST_DATABASE_URL) return;
  globalThis.testPostgres = await startPostgres({ fsync: 'off' });
  process.env.TEST_DATABASE_URL = globalThis.testPostgres.url;
}
