import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';
import { CLIENT_TYPES, clientTypesOf } from './client-types.js';

const app = useInstance();

test("the console's client matches the OpenAPI document (if not: npm run generate)", async () => {
  expect(readFileSync(CLIENT_TYPES, 'utf8')).toBe(await clientTypesOf(app));
});
