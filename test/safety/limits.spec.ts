import { gzipSync } from 'node:zlib';
import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';

const MIB = 1024 * 1024;

// A limit that is checked only after the work is done runs out of this heap, or out of the test's time.
const app = useInstance({ NODE_OPTIONS: '--max-old-space-size=384' });
const labels = [{ name: 'service', field: 'service', primary: true }];
const source = (more = []) => ({
  name: 'app',
  connector: 'webhook',
  config: { text_template: '{message}', labels: [...labels, ...more] },
});
const BODY_ROUTES = ['/ingest/app', '/v1/logs', '/read', '/remember', '/api/sources', '/api/catalog/import', '/mcp'];

const statuses = async (body, headers = {}) => {
  const answers = [];
  for (const path of BODY_ROUTES) answers.push([path, (await app.send('POST', path, body, headers)).status]);
  return answers;
};
const all = (status) => BODY_ROUTES.map((path) => [path, status]);
const imported = (yaml) => app.send('POST', '/api/catalog/import', { yaml });

beforeAll(() => app.apply({ sources: [source(), { name: 'otlp', connector: 'otlp' }] }));
afterEach(async () => expect((await app.get('/health')).status).not.toBe('down'));

test('a body that unpacks to over 16 MiB is a 413 on every kind of route', async () => {
  const gigabyte = Buffer.concat(Array(64).fill(gzipSync(Buffer.alloc(16 * MIB, ' '))));
  expect(await statuses(gigabyte, { 'content-encoding': 'gzip' })).toEqual(all(413));
});

test('a body just under 16 MiB is stored', async () => {
  const line = `${JSON.stringify({ service: 'big', message: 'x'.repeat(4000) })}\n`;
  const count = Math.floor((16 * MIB) / line.length);
  expect(await app.ingest('app', line.repeat(count))).toEqual({ ingested: count });
});

test('millions of tiny values in one body do not exhaust memory', async () => {
  for (const [path, status] of await statuses(`[${'{},'.repeat(5 * MIB)}{}]`)) {
    expect([path, status >= 400 && status < 500]).toEqual([path, true]);
  }
});

test('JSON nested over 64 levels is a 400, and 64 levels are stored', async () => {
  expect(await statuses('['.repeat(8 * MIB))).toEqual(all(400));
  const nested = (depth) => `{"service": "deep", "x": ${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
  expect((await app.send('POST', '/ingest/app', nested(65))).status).toBe(400);
  expect(await app.ingest('app', nested(64))).toEqual({ ingested: 1 });
});

test('a catalog over 2 MiB is a 413, and one that multiplies or is nothing but values is a 400', async () => {
  expect((await imported(`# ${'x'.repeat(2 * MIB)}`)).status).toBe(413);
  const levels = Array.from({ length: 40 }, (_, n) => `x-${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  const merges = `x-a: &a {${Array.from({ length: 50_000 }, (_, n) => `k${n}: 1`)}}\nx-b: [${Array(50_000).fill('{<<: *a}')}]`;
  const wrongItems = `agents: [{name: a, prompt: p, verdicts: [${'[],'.repeat(400_000)}]}]`;
  for (const yaml of [
    ['x-0: &a0 x', ...levels].join('\n'),
    merges,
    `x-a: [${'1,'.repeat(MIB - 9)}]`,
    '- '.repeat(MIB),
    wrongItems,
  ]) {
    expect((await imported(yaml)).status).toBe(400);
  }
});

test('a catalog just under 2 MiB is imported', async () => {
  const agents = Array.from({ length: 2000 }, (_, n) => ({ name: `agent-${n}`, prompt: 'Look closely. '.repeat(70) }));
  expect(await app.apply({ agents })).toMatchObject({ agents: 2000 });
});

test("an event's text is cut and marked at 64 KiB, and its payload stays whole", async () => {
  const message = '磁'.repeat(MIB);
  await app.ingest('app', { service: 'long', message });
  const [{ text, raw }] = (await app.post('/read', { selector: { service: 'long' }, include_payload: true })).rows;
  expect(text.length).toBeLessThanOrEqual(64 * 1024);
  expect(text).not.toMatch(/磁$/);
  expect(raw.message === message).toBe(true);
});

test('a regular expression that needs backtracking is refused with the reason, and any other runs in linear time', async () => {
  const labelled = (pattern) => ({ sources: [source([{ name: 'kind', field: 'message', pattern, replace: 'x' }])] });
  for (const pattern of ['(a)\\1', '(?=a)a', '(?<!a)b']) {
    const { status, body } = await imported(JSON.stringify(labelled(pattern)));
    expect([status, body.detail]).toEqual([400, expect.stringMatching(/labels\[1\]\.pattern: .*linear/)]);
  }
  await app.apply(labelled('^(a+)+$'));
  expect(await app.ingest('app', { service: 'regex', message: `${'a'.repeat(50_000)}!` })).toEqual({ ingested: 1 });
});
