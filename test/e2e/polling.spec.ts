import { createHmac } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';
import { lokiAnswer, nanosAgo } from '#test/loki';
import { useFolder, useStub } from '#test/use-stub';
import { until } from '#test/wait';

const folder = useFolder();
const entries = [];
const loki = useStub(lokiAnswer(entries));
const app = useInstance({ FIRSTLOOK_ALLOW_PATHS: folder, DOCKER_HOST: `unix://${folder}/no-engine.sock` });

const textsOf = async (name) =>
  (await app.sql('select text from events where source = $1 order by id', [name])).map(({ text }) => text);
const healthWhen = (name, holds) =>
  until(`the health of ${name}`, async () => {
    const { health } = await app.get(`/api/sources/${name}`);
    return holds(health) && health;
  });
const lokiSource = (name, config = {}, more = {}) => ({
  name,
  connector: 'loki',
  poll: '1s',
  config: { url: loki.url, query: '{job="api"}', ...config },
  ...more,
});

test('a file is followed through a crash, and each line is stored once', async () => {
  const path = join(folder, 'app.log');
  const lines = Array.from({ length: 30_000 }, (_, n) => `line ${n} \0 ${'x'.repeat(100)}`);
  appendFileSync(path, `${lines.join('\n')}\n`);
  await app.apply({ sources: [{ name: 'app', connector: 'file', poll: '1s', config: { path, start: 'beginning' } }] });
  await until('a first page', async () => (await app.get('/api/sources/app/events?limit=1')).length);
  await app.child.stop('SIGKILL');
  appendFileSync(path, 'line 30000 while down\n');
  await app.start();
  await until('the last line', async () =>
    (await app.get('/api/sources/app/events?limit=1'))[0].text.includes('while down'),
  );
  expect((await textsOf('app')).map((text) => text.split(' ')[1]).join()).toBe([...lines.keys(), 30_000].join());
});

test('a paused source carries on from where it was', async () => {
  await app.post('/api/sources/app/pause');
  await until(
    'its poller to stop',
    async () => (await app.sql(`select from source_health where source = 'app'`)).length === 0,
  );
  appendFileSync(join(folder, 'app.log'), 'while paused\n');
  await healthWhen('app', ({ state }) => state === 'paused');
  expect(await textsOf('app')).toHaveLength(30_001);
  await app.post('/api/sources/app/resume');
  await until('the line', async () => (await app.get('/api/sources/app/events?limit=1'))[0].text === 'while paused');
});

test('a failure shows with its cause, goes stale, and ends when the source is mended', async () => {
  await app.apply({
    sources: [lokiSource('logs', { query: 'nonsense', bearer_token: 'hush-hush' }, { stale_after: '1s' })],
  });
  expect(await healthWhen('logs', ({ stale }) => stale)).toMatchObject({
    state: 'failing',
    error: expect.stringMatching(/400.*parse error/),
  });
  entries.push({ ns: nanosAgo(1), line: '{"level":"error","ms":812}', stream: { job: 'api', host: 'db-1' } });
  const labels = [{ name: 'host', field: 'host', primary: true }];
  await app.apply({ sources: [lokiSource('logs', { labels }, { poll: '1h' })] });
  expect(await healthWhen('logs', ({ state }) => state === 'ok')).toMatchObject({ stale: false, error: null });
  expect(await app.get('/api/sources/logs/events')).toMatchObject([
    { key: 'db-1', event_type: 'log', labels: { host: 'db-1' } },
  ]);
  expect(await app.get('/metrics')).toMatch('tares_polls_total{source="logs",outcome="error"}');
  expect(app.child.output).not.toContain('hush-hush');
});

test("a source's fields are those that its labels can read", async () => {
  const { sampled, fields, labels } = await app.get('/api/sources/logs/fields');
  expect([sampled, fields.map(({ name }) => name)]).toEqual([1, ['host', 'job', 'level', 'ms']]);
  expect(labels).toEqual([
    { name: 'host', is_key: true, coverage: 1, distinct: 1, values: [{ value: 'db-1', events: 1 }] },
  ]);
  expect((await app.send('GET', '/api/sources/none/fields')).status).toBe(404);
});

test('a test polls once with the stored secret, and stores nothing', async () => {
  entries.push({ ns: nanosAgo(0), line: 'fresh', stream: { job: 'tried' } });
  expect(await app.post('/api/sources/test', lokiSource('logs', { query: '{job="tried"}' }))).toMatchObject({
    ok: true,
    events: 1,
    sample: ['fresh'],
  });
  expect(loki.requests[0].headers.authorization).toBe('Bearer hush-hush');
  expect(await textsOf('logs')).toHaveLength(1);
  const outside = { name: 'new', connector: 'file', config: { path: join(folder, '../elsewhere.log') } };
  expect(await app.post('/api/sources/test', outside)).toEqual({
    ok: false,
    error: expect.stringContaining('FIRSTLOOK_ALLOW_PATHS'),
  });
  expect(await app.send('POST', '/api/sources/test', lokiSource('new', { mtch: 'a' }))).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining('match') },
  });
});

test('discovery proposes or says why it cannot, to admins alone', async () => {
  const discover = (connector, config) => app.send('POST', '/api/sources/discover', { connector, config });
  expect((await discover('loki', { url: loki.url })).body).toMatchObject({
    connector: 'loki',
    proposed_config: { url: loki.url },
  });
  expect(await Promise.all([discover('loki', {}), discover('webhook'), discover('none')])).toMatchObject([
    { status: 400 },
    { status: 400 },
    { status: 404 },
  ]);
  expect((await app.send('GET', '/api/discover/environment')).body.detail).toMatch('no-engine.sock does not exist');
  const reader = app.as((await app.post('/api/keys', { name: 'reader', scopes: ['read'] })).secret);
  expect((await reader.send('GET', '/api/discover/environment')).status).toBe(403);
  const { postgres } = await reader.get('/api/connectors');
  expect(postgres).toMatchObject({
    mode: 'poll',
    discover: true,
    schema: { properties: { dsn: { writeOnly: true } } },
  });
});

test.each([
  [{ connector: 'http_poll', config: { url: 'http://127.0.0.1:1' } }, 'at least 10s'],
  [{ connector: 'loki', config: { url: 'http://127.0.0.1:1' } }, 'unless the source is on_demand'],
  [{ connector: 'loki', config: { url: 'http://127.0.0.1:1' }, on_demand: { query: '{host={key}}' } }, 'inside quotes'],
  [{ connector: 'webhook', on_demand: { query: '"{key}"' } }, 'only with loki and prometheus'],
])('a source that cannot work is refused: %#', async (source, cause) => {
  await expect(app.apply({ sources: [{ name: 'refused', ...source }] })).rejects.toThrow(cause);
});

test.each([
  [
    'grafana',
    'signing_secret',
    'x-grafana-alerting-signature',
    'sha256',
    '',
    { alerts: [{ labels: { alertname: 'A' }, values: null }] },
  ],
  ['github_app', 'webhook_secret', 'x-hub-signature-256', 'sha256', 'sha256=', { action: 'created' }],
  [
    'vercel',
    'signing_secret',
    'x-vercel-signature',
    'sha1',
    '',
    [{ id: '1573817187330377061717300000', message: 'built' }],
  ],
])(
  '%s takes signed posts, and stores a repeated delivery once',
  async (connector, setting, header, algorithm, prefix, body) => {
    await app.apply({ sources: [{ name: connector, connector, config: { [setting]: 'right' } }] });
    const post = async (secret) => {
      const signature = prefix + createHmac(algorithm, secret).update(JSON.stringify(body)).digest('hex');
      const headers = { [header]: signature, 'x-github-event': 'star', 'x-github-delivery': 'd1' };
      return (await app.as(null).send('POST', `/ingest/${connector}`, body, headers)).status;
    };
    expect([await post('wrong'), await post('right'), await post('right')]).toEqual([401, 202, 202]);
    expect(await textsOf(connector)).toHaveLength(1);
  },
);
