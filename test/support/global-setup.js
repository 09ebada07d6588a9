import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DataFolder } from '../../dist/services/cli/src/folder/data-folder.js';
import { PrivatePostgres } from '../../dist/services/cli/src/postgres/private-postgres.js';

/** One PostgreSQL for the whole run, started as `firstlook up` starts its own. Each test file makes a database on it. */
export default async function setUp() {
  if (process.env.TEST_DATABASE_URL) return;
  const folder = new DataFolder(mkdtempSync(join(tmpdir(), 'firstlook-tests-')));
  const postgres = await PrivatePostgres.start(folder, { fsync: 'off', max_connections: 500 });
  // It has a process group of its own, so Ctrl-C would not reach it.
  process.once('SIGINT', () => postgres.stop().then(() => process.exit(130)));
  globalThis.testDatabase = { folder, postgres };
  process.env.TEST_DATABASE_URL = postgres.url;
}
