import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';

const MASK = '••••••••';
const COUNT = { aggregate: 'count', predicate: '> 0', window: '1m' };
const folder = mkdtempSync(join(tmpdir(), 'firstlook-catalog-'));
const file = join(folder, 'catalog.yaml');
writeFileSync(file, '\ufeffsources:\r\n  - {name: from-file, connector: webhook}\r\n');
afterAll(() => rmSync(folder, { recursive: true }));

const app = useInstance({}, ['--catalog', file]);
const labels = [{ name: 'service', field: 'service', primary: true }];
const source = (name, more = {}) => ({
  name,
  connector: 'webhook',
  config: { text_template: '{message}', labels },
  ...more,
});
const trigger = (name, more = {}) => ({ name, sources: [name], condition: COUNT, ...more });
const agent = (name, more = {}) => ({ name, trigger: name, prompt: 'Look.', provider: 'rules', ...more });
const chain = (name, more = {}) => ({
  sources: [source(name)],
  triggers: [trigger(name, more)],
  agents: [agent(name, more)],
});
const status = async (method, path, body: unknown = undefined) => (await app.send(method, path, body)).status;
const names = (entries) => entries.map(({ name }) => name);

describe('documents', () => {
  test('check and diff store nothing, and a refused import stores none of its parts', async () => {
    await app.apply(chain('doc'));
    const before = await app.get('/api/catalog/export');
    const yaml = JSON.stringify({
      sources: [source('doc'), source('doc2')],
      triggers: [trigger('doc', { cooldown: '1h' })],
    });
    expect(await app.post('/api/catalog/check', { yaml })).toMatchObject({ sources: 2, names: { triggers: ['doc'] } });
    expect(await app.post('/api/catalog/diff', { yaml })).toMatchObject({
      unchanged: 1,
      changes: [
        { section: 'sources', name: 'doc2', change: 'add' },
        {
          section: 'triggers',
          name: 'doc',
          change: 'change',
          fields: [{ path: 'cooldown', before: '5m', after: '1h' }],
        },
      ],
    });
    const broken = JSON.stringify({ sources: [source('doc3')], agents: [agent('doc3')] });
    expect(await status('POST', '/api/catalog/import', { yaml: broken })).toBe(400);
    expect(await app.get('/api/catalog/export')).toBe(before);
  });

  test('the sources that Firstlook makes on first use come back from an export unchanged', async () => {
    await app.post('/remember', { key: 'db-1', content: 'A note.' });
    await app.post('/api/projects/default/findings', { entity: 'db-1', finding: 'A finding.' });
    await app.post('/v1/logs', {
      resourceLogs: [{ scopeLogs: [{ logRecords: [{ body: { stringValue: 'a line' } }] }] }],
    });
    const yaml = await app.get('/api/catalog/export');
    expect(yaml).toMatch(/name: agent_memory[^]*name: findings[^]*name: otlp/);
    expect((await app.post('/api/catalog/diff', { yaml, mode: 'replace' })).changes).toEqual([]);
  });

  test('imports that race are all kept, and of those that create one name only one wins', async () => {
    const many = [1, 2, 3, 4, 5, 6];
    await Promise.all(many.map((n) => app.apply({ sources: [source(`race${n}`)] })));
    expect(names(await app.get('/api/sources')).filter((name) => name.startsWith('race'))).toHaveLength(6);
    const statuses = await Promise.all(many.map(() => status('POST', '/api/sources', source('once'))));
    expect(statuses.sort()).toEqual([201, 409, 409, 409, 409, 409]);
  });

  test('warnings name a missing provider and a missing credential', async () => {
    const mcp_servers = [{ name: 'hub', url: 'http://127.0.0.1:1/mcp', auth_value: 'credential:github/later' }];
    const yaml = JSON.stringify({
      ...chain('warned'),
      agents: [agent('warned', { provider: '', enabled: true })],
      mcp_servers,
    });
    expect((await app.post('/api/catalog/check', { yaml })).warnings).toEqual([
      expect.stringContaining('no GitHub credential "later"'),
      expect.stringContaining('provider is not set up'),
    ]);
  });

  test("a check warns when a trigger's sources share no entity, until a rule joins their names", async () => {
    const keyedBy = (name) => source(`by-${name}`, { config: { labels: [{ name, field: name, primary: true }] } });
    const apart = {
      sources: [keyedBy('host'), keyedBy('node')],
      triggers: [trigger('both', { sources: ['by-host', 'by-node'] })],
    };
    const warnings = async (catalog) =>
      (await app.post('/api/catalog/check', { yaml: JSON.stringify(catalog) })).warnings;
    expect(await warnings(apart)).toEqual([expect.stringContaining('share no entity')]);
    expect(await warnings({ ...apart, entities: [{ label: 'host', also: ['node'] }] })).toEqual([]);
  });
});

describe('sources', () => {
  test('one is created, read back, saved as it was read, paused and deleted with its events', async () => {
    const config = { ...source('').config, signature_scheme: 'github', signing_secret: 'hunter2' };
    const created = await app.send('POST', '/api/sources', source('crud', { config }));
    expect(created).toMatchObject({
      status: 201,
      body: { ok: true, name: 'crud', ingest_key: expect.stringMatching(/^webhook-\w{32}$/) },
    });
    const read = await app.get('/api/sources/crud');
    expect(read).toMatchObject({ type: 'event_stream', projects: ['default'], health: { status: 'push' } });
    expect(read.config).toEqual({ ...config, signing_secret: MASK });
    await app.call('PUT', '/api/sources/crud', read);
    expect(await app.get('/api/sources/crud')).toEqual(read);

    await app.call('PUT', '/api/sources/crud', source('crud', { config: { signing_secret_clear: true } }));
    const post = async () => (await app.as(null).send('POST', `/ingest/${created.body.ingest_key}`, { a: 1 })).status;
    await app.post('/api/sources/crud/pause');
    await app.call('PUT', '/api/sources/crud', source('crud'));
    expect(await post()).toBe(400);
    await app.post('/api/sources/crud/resume');
    expect(await post()).toBe(202);
    expect(await app.call('DELETE', '/api/sources/crud?purge_events=true')).toEqual({
      ok: true,
      deleted: [],
      purged_events: 1,
    });
    expect(await status('GET', '/api/sources/crud')).toBe(404);
  });

  test('a wrong shape is a 422, a wrong value or a rename a 400, and an unknown name a 404', async () => {
    await app.post('/api/sources', source('codes'));
    expect([
      await status('POST', '/api/sources', { name: 'x' }),
      await status('POST', '/api/sources', []),
      await status('POST', '/api/sources', source('x', { connector: 'nope' })),
      await status('POST', '/api/sources', source('x', { project: 'nope' })),
      await status('PUT', '/api/sources/codes', source('other')),
      await status('PUT', '/api/sources/nope', source('nope')),
      await status('POST', '/api/sources/nope/pause'),
    ]).toEqual([422, 422, 400, 400, 400, 404, 404]);
  });

  test('one that a trigger watches goes only with cascade', async () => {
    await app.apply(chain('used'));
    expect(await status('DELETE', '/api/sources/used')).toBe(409);
    expect((await app.call('DELETE', '/api/sources/used?cascade=true')).deleted).toEqual([
      'agent:used',
      'trigger:used',
    ]);
    expect(await status('GET', '/api/agents/builtin/used')).toBe(404);
  });

  test('a description has the labels with their values, and what watches it', async () => {
    await app.apply(chain('described'));
    await app.ingest(
      'described',
      ['a', 'b', 'b'].map((service) => ({ service, message: 'hello' })),
    );
    expect(await app.get('/catalog/source:described')).toMatchObject({
      primary_label: 'service',
      labels: {
        service: [
          { value: 'b', events: 2 },
          { value: 'a', events: 1 },
        ],
      },
      freshness: { events_total: 3 },
      lineage: [{ from: 'source:described', to: 'trigger:described' }],
      sample: [{ text: 'hello' }, {}, {}],
    });
    expect([await status('GET', '/catalog/described'), await status('GET', '/catalog/view:x')]).toEqual([400, 404]);
  });
});

describe('triggers', () => {
  test('an update from a client that knows nothing of `notify` keeps it, with its secret', async () => {
    await app.apply({
      sources: [source('paged')],
      triggers: [trigger('paged', { notify: [{ to: 'pagerduty', routing_key: 'k' }] })],
    });
    await app.call('PUT', '/api/triggers/paged', trigger('paged', { cooldown: '1h' }));
    const read = await app.get('/api/triggers/paged');
    expect(read).toMatchObject({ cooldown: '1h', notify: [{ routing_key: MASK }] });
    await app.call('PUT', '/api/triggers/paged', read);
    expect(await app.get('/api/triggers/paged')).toEqual(read);
    await app.call('PUT', '/api/triggers/paged', trigger('paged', { notify: [] }));
    expect((await app.get('/api/triggers/paged')).notify).toEqual([]);
  });

  test('a deleted one leaves its agent without a trigger, and its subscribers to no successor', async () => {
    await app.apply(chain('gone'));
    await app.post('/subscribe', { trigger: 'gone', url: 'http://127.0.0.1:1/hook' });
    expect((await app.get('/catalog/trigger:gone')).subscribers).toBe(1);
    expect(await app.call('DELETE', '/api/triggers/gone')).toEqual({ ok: true, agents_without_trigger: ['gone'] });
    expect(await status('POST', '/api/agents/builtin/gone/enable')).toBe(409);
    expect(await app.send('POST', '/api/triggers', trigger('gone'))).toMatchObject({
      status: 201,
      body: { project: 'default' },
    });
    expect((await app.get('/catalog/trigger:gone')).subscribers).toBe(0);
  });
});

describe('agents and MCP servers', () => {
  test('an agent starts off, needs a provider to be turned on, and stays on through an edit', async () => {
    await app.apply({ sources: [source('helper')], triggers: [trigger('helper')] });
    const secrets = {
      webhook_url: 'http://127.0.0.1:1',
      webhook_token: 't',
      slack_webhook: 'https://127.0.0.1:1/x',
      daily_cap: 5,
    };
    expect(
      await app.post('/api/agents/builtin', agent('helper', { ...secrets, provider: '', enabled: true })),
    ).toMatchObject({ enabled: false });
    expect(await status('POST', '/api/agents/builtin/helper/enable')).toBe(400);
    const path = '/api/agents/builtin/helper';
    await app.call('PUT', path, { ...(await app.get(path)), provider: 'rules', slack_webhook: '' });
    await app.post(`${path}/enable`);
    await app.call('PUT', path, agent('helper', { webhook_url: secrets.webhook_url }));
    expect(await app.get(path)).toMatchObject({
      enabled: true,
      daily_cap: 5,
      slack_configured: true,
      webhook_token_configured: true,
    });
    await app.call('PUT', path, agent('helper', { slack_webhook_clear: true, daily_cap: null }));
    await app.post(`${path}/disable`);
    expect(await app.get(path)).toMatchObject({
      enabled: false,
      daily_cap: null,
      slack_configured: false,
      webhook_token_configured: false,
    });
  });

  test('deleting an agent or a server takes it out of the agents that name it', async () => {
    const uses = {
      handoffs: [{ verdict: 'rca', agent: 'second' }],
      mcp_servers: ['ops'],
      allowed_tools: { ops: ['df'] },
    };
    await app.apply({
      mcp_servers: [{ name: 'ops', url: 'http://127.0.0.1:1/mcp' }],
      agents: [agent('first', { trigger: '', ...uses }), agent('second', { trigger: '' })],
    });
    expect((await app.call('DELETE', '/api/agents/builtin/second')).handoffs_removed_from).toEqual(['first']);
    expect((await app.call('DELETE', '/api/mcp-servers/ops')).removed_from).toEqual(['first']);
    expect(await app.get('/api/agents/builtin/first')).toMatchObject({
      handoffs: [],
      mcp_servers: [],
      allowed_tools: {},
    });
  });

  test('a server names a stored GitHub credential, and keeps it through a blank update', async () => {
    const server = { name: 'github', url: 'http://127.0.0.1:1/mcp', auth_value: 'credential:github/main' };
    expect(await status('POST', '/api/mcp-servers', server)).toBe(404);
    const store = () => status('POST', '/api/integrations/github', { name: 'main', token: 'ghp_one' });
    expect([await store(), await store(), await status('POST', '/api/mcp-servers', server)]).toEqual([201, 409, 201]);
    await app.call('PUT', '/api/mcp-servers/github', { ...server, auth_value: '' });
    expect((await app.get('/api/mcp-servers')).servers).toMatchObject([
      { auth_value_configured: true, auth_credential: 'main' },
    ]);
    await app.call('PUT', '/api/integrations/github/main', { token: 'ghp_two' });
    expect((await app.get('/api/integrations/github')).credentials).toMatchObject([
      { name: 'main', mcp_servers: ['github'] },
    ]);
    expect(await app.call('DELETE', '/api/integrations/github/main')).toMatchObject({ mcp_servers: ['github'] });
  });
});

describe('projects', () => {
  test('a deleted project takes its own entries and keys along, and a new one of its name gets none back', async () => {
    await app.apply({ projects: [{ name: 'Old' }, { name: 'Heir' }], ...chain('own', { project: 'Old' }) });
    await app.apply({
      ...chain('lent', { project: 'Old' }),
      wiring: [{ project: 'Heir', wake: 'lent', agent: 'lent' }],
    });
    const { secret } = await app.post('/api/projects/Old/keys', { name: 'bot' });
    expect(names((await app.as(secret).get('/catalog')).sources)).toEqual(['own', 'lent']);
    const { deleted } = await app.call('DELETE', '/api/projects/Old?delete_sources=all');
    expect(deleted).toEqual(['agent:own', 'trigger:own', 'source:own']);
    expect(await app.get('/api/projects/Heir')).toMatchObject({ sources: ['lent'], triggers: ['lent'] });
    await app.post('/api/projects', { name: 'Old' });
    expect((await app.as(secret).send('GET', '/catalog')).status).toBe(401);
    expect(await status('DELETE', '/api/projects/default')).toBe(400);
  });

  test('objects join and leave, and a watched source stays', async () => {
    await app.apply({ ...chain('moved'), sources: [source('moved'), source('extra')] });
    const objects = ['source', 'trigger'].map((kind) => ({ kind, name: 'moved' }));
    const { id } = await app.post('/api/projects', { template: 'custom', name: 'Mover', goal: 'Move.', objects });
    const path = `/api/projects/${id}`;
    expect((await app.post(`${path}/sources`, { name: 'extra' })).sources.sort()).toEqual(['extra', 'moved']);
    expect(await status('DELETE', `${path}/sources/moved`)).toBe(400);
    expect(await app.call('PUT', path, { goal: 'Stay.' })).toMatchObject({ goal: 'Stay.', triggers: ['moved'] });
    expect(await app.call('PUT', path, { objects: [] })).toMatchObject({ goal: 'Stay.', sources: [], triggers: [] });
    expect((await app.get('/api/sources/extra')).project_names).toEqual(['Default']);
    expect([await status('PUT', path, { name: 'Other' }), await status('GET', '/api/projects/nope')]).toEqual([
      400, 404,
    ]);
  });

  test('a skill is shared by name, and lasts while a project uses it', async () => {
    await app.apply({ projects: [{ name: 'A' }, { name: 'B' }] });
    const skill = { name: 'free-disk', description: 'When a disk fills.', body: 'Rotate the logs.' };
    expect([
      await status('POST', '/api/projects/A/skills', skill),
      await status('POST', '/api/projects/B/skills', skill),
    ]).toEqual([201, 409]);
    expect(await status('GET', '/api/projects/B/skills/free-disk')).toBe(404);
    await app.post('/api/projects/B/skills/free-disk/use');
    await app.call('PUT', '/api/projects/A/skills/free-disk', { body: 'Grow the disk.' });
    expect((await app.call('DELETE', '/api/projects/A/skills/free-disk')).deleted).toBeNull();
    expect(await app.get('/api/projects/B/skills/free-disk')).toMatchObject({ ...skill, body: 'Grow the disk.' });
    expect((await app.call('DELETE', '/api/projects/B/skills/free-disk')).deleted).toBe('free-disk');
  });
});

test('a key is shown once, says who it is, and stops at once when revoked', async () => {
  const { id, secret } = await app.post('/api/keys', { name: 'shipper', scopes: ['ingest'] });
  expect(await app.as(secret).get('/api/whoami')).toEqual({ id: `key:${id}`, name: 'shipper', scopes: ['ingest'] });
  const listed = await app.send('GET', '/api/keys');
  expect(listed.body.keys[0]).toMatchObject({ id, last_used_at: expect.any(String) });
  expect(listed.text).not.toContain(secret);
  await app.call('DELETE', `/api/keys/${id}`);
  expect([(await app.as(secret).send('GET', '/api/whoami')).status, await status('DELETE', `/api/keys/${id}`)]).toEqual(
    [401, 404],
  );
  for (const wrong of [
    { scopes: [] },
    { scopes: ['root'] },
    { scopes: ['findings'] },
    { scopes: ['admin'], project: 'Default' },
  ]) {
    expect(await status('POST', '/api/keys', { name: 'x', ...wrong })).toBe(400);
  }
});

test('the file at start is imported into an empty catalog, and later only with sync', async () => {
  expect(await status('GET', '/api/sources/from-file')).toBe(200);
  writeFileSync(file, 'sources: [{name: added-later, connector: webhook}]');
  await app.restart();
  expect(await status('GET', '/api/sources/added-later')).toBe(404);
  app.env = { FIRSTLOOK_CATALOG_SYNC: 'yes' };
  await app.restart();
  expect(await status('GET', '/api/sources/added-later')).toBe(200);
});
