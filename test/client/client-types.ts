import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../support/root.js';

export const CLIENT_TYPES = join(ROOT, 'services/console/src/api/generated/schema.ts');

const GENERATOR = join(ROOT, 'node_modules/openapi-typescript/bin/cli.js');

/** The console's types for the API that this instance describes. */
export async function clientTypesOf(instance) {
  const input = JSON.stringify(await instance.get('/api/openapi.json'));
  // A request may leave out a field that has a default.
  const args = [GENERATOR, '--default-non-nullable=false', '--alphabetize'];
  return execFileSync(process.execPath, args, { input, encoding: 'utf8', maxBuffer: 2 ** 24 });
}
