// `npm run generate`: writes the console's types from the OpenAPI document of the built API.
import { writeFileSync } from 'node:fs';
import { startPostgres } from '../support/global-postgres.js';
import { Instance } from '../support/up-process.js';
import { CLIENT_TYPES, clientTypesOf } from './client-types.js';

const postgres = await startPostgres({ fsync: 'off' });
process.env.TEST_DATABASE_URL = postgres.url;
const instance = new Instance();
try {
  writeFileSync(CLIENT_TYPES, await clientTypesOf(await instance.start()));
  console.log(`Wrote ${CLIENT_TYPES}`);
} finally {
  await instance.stop();
  await postgres.stop();
}
