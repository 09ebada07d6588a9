import { beforeAll, expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';
import { secondsAgo } from '#test/wait';

const app = useInstance();
const source = (name, labels) => ({
  name,
  connector: 'webhook',
  config: { text_template: '{message}', event_time_field: 'at', labels },
});
const runbooks = (content) => ({
  name: 'runbooks',
  connector: 'reference',
  config: { attachments: [{ name: 'disk.md', format: 'md', content, labels: { node: 'db-9' } }] },
});
const eventOf = async (text) => (await app.sql('select key, labels from events where text = $1', [text]))[0];
const timeline = async (selector) => (await app.post('/read', { selector, window: '1h' })).rows.map((row) => row.text);

beforeAll(() =>
  app.apply({
    sources: [
      source('inventory', []),
      source('metrics', [{ name: 'instance', field: 'instance', primary: true }]),
      source('logs', [{ name: 'host', field: 'host' }]),
      source('apps', [
        { name: 'service', field: 'service', primary: true },
        { name: 'node', field: 'node' },
      ]),
      { name: 'alerts', connector: 'alertmanager' },
      runbooks('Rotate the logs first.'),
    ],
    entities: [
      {
        label: 'host',
        also: ['node', 'instance'],
        learn_from: { source: 'inventory', alias: 'instance', name: 'nodename' },
      },
    ],
  }),
);

test('a machine with three names has one timeline, whichever name is asked for', async () => {
  await app.ingest('inventory', { instance: '10.0.0.5:9100', nodename: 'db-1', message: 'uname', at: secondsAgo(900) });
  await app.ingest('metrics', { instance: '10.0.0.5:9100', message: 'disk 97%' });
  await app.ingest('logs', { host: 'db-1', message: 'rotation failed' });
  await app.ingest('alerts', { labels: { alertname: 'DiskFull', job: 'node', node: 'db-1' } });
  await app.post('/remember', { key: '10.0.0.5:9100', content: 'Filled up before.' });
  expect(await app.sql(`select distinct key from events where source <> 'runbooks'`)).toEqual([{ key: 'db-1' }]);
  expect((await eventOf('disk 97%')).labels).toEqual({ host: 'db-1', instance: '10.0.0.5:9100' });
  for (const selector of [{ host: 'db-1' }, { node: 'db-1' }, { instance: '10.0.0.5:9100' }]) {
    expect(await timeline(selector)).toHaveLength(5);
  }
});

test('an event whose primary label is of another kind keeps its key', async () => {
  await app.ingest('apps', { service: 'checkout', node: 'web-1', message: 'started' });
  expect(await eventOf('started')).toEqual({
    key: 'checkout',
    labels: { service: 'checkout', node: 'web-1', host: 'web-1' },
  });
});

test('an alias under the own label is resolved, and the raw value stays', async () => {
  await app.ingest('logs', { host: '10.0.0.5:9100', message: 'by address' });
  expect(await eventOf('by address')).toEqual({ key: 'db-1', labels: { host: 'db-1', host_raw: '10.0.0.5:9100' } });
});

test('a reused address does not rewrite history, even for events that come late', async () => {
  const instance = '10.0.0.5:9100';
  await app.ingest('inventory', { instance, nodename: 'db-2', at: secondsAgo(60) });
  await app.ingest('inventory', { instance, nodename: 'db-1', at: secondsAgo(120) });
  await app.ingest('metrics', [
    { instance, message: 'after' },
    { instance, message: 'late', at: secondsAgo(300) },
  ]);
  const keys = await Promise.all(['disk 97%', 'after', 'late'].map(async (text) => (await eventOf(text)).key));
  expect(keys).toEqual(['db-1', 'db-2', 'db-1']);
});

test('a reference is whole, follows its entity, and changes with the catalog at once', async () => {
  const stored = () => app.sql(`select key, text, labels ->> 'host' as host from events where kind = 'reference'`);
  expect(await stored()).toEqual([{ key: 'db-9', host: 'db-9', text: 'disk.md (md)\nRotate the logs first.' }]);
  const long = 'Check the volume. '.repeat(500);
  await app.apply({ sources: [runbooks(long)] });
  expect(await stored()).toMatchObject([{ text: `disk.md (md)\n${long}` }]);
  await app.call('DELETE', '/api/sources/runbooks');
  expect(await stored()).toEqual([]);
});
