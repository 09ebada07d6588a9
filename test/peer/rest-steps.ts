import { secondsAgo, until } from '../support/wait.js';

const COUNT = { aggregate: 'count', predicate: '> 0', window: '1m' };
const NOWHERE = 'http://127.0.0.1:9';

/** `ask(title, method, path, body?, {token?, headers?})` sends one request, records its answer and gives its body. */
export async function catalogSteps(ask) {
  for (const path of [
    '/catalog',
    '/api/sources',
    '/api/triggers',
    '/api/mcp-servers',
    '/api/agents/builtin',
    '/api/projects',
  ]) {
    await ask(`list ${path}`, 'GET', path);
  }
  await ask('connectors', 'GET', '/api/connectors');
  await ask('import of an unknown connector', 'POST', '/api/catalog/import', {
    yaml: 'sources: [{name: a, connector: b}]',
  });
  await ask('import of broken YAML', 'POST', '/api/catalog/import', { yaml: 'a: [' });
  await ask('import without a document', 'POST', '/api/catalog/import', {});
  const views = [
    { name: 'v', sources: ['app'], key_field: 'service', filters: [{ field: 'level', op: 'eq', value: 'never' }] },
  ];
  const older = { views, triggers: [{ name: 'viewed', view: 'v', condition: COUNT, emit: { attach_view: true } }] };
  await ask('import with views', 'POST', '/api/catalog/import', { yaml: JSON.stringify(older) });
  await ask('trigger from a view', 'GET', '/catalog/trigger:viewed');

  const entries = {
    '/api/sources': { name: 'one', connector: 'webhook', config: { text_template: '{m}' } },
    '/api/triggers': { name: 'one', sources: ['one'], condition: COUNT },
    '/api/mcp-servers': { name: 'one', url: `${NOWHERE}/mcp`, auth_value: 'x' },
    '/api/agents/builtin': { name: 'one', trigger: 'one', prompt: 'Look.' },
    '/api/integrations/github': { name: 'one', token: 'x', api_url: NOWHERE },
  };
  for (const [path, entry] of Object.entries(entries)) {
    await ask(`create ${path}`, 'POST', path, entry);
    await ask(`create ${path} again`, 'POST', path, entry);
    await ask(`create ${path} from nothing`, 'POST', path, {});
    await ask(`update ${path}`, 'PUT', `${path}/one`, entry);
    await ask(`update unknown ${path}`, 'PUT', `${path}/nope`, { ...entry, name: 'nope' });
    if (!path.includes('github')) await ask(`rename ${path}`, 'PUT', `${path}/one`, { ...entry, name: 'two' });
  }
  await ask('credentials', 'GET', '/api/integrations/github');
  await ask('trigger over an unknown source', 'POST', '/api/triggers', {
    name: 'x',
    sources: ['nope'],
    condition: COUNT,
  });
  await ask('trigger over a view', 'POST', '/api/triggers', { name: 'x', view: 'v', condition: COUNT });
  await ask('agent with too many rounds', 'POST', '/api/agents/builtin', { name: 'x', prompt: 'p', max_rounds: 25 });
  await ask('stdio server', 'POST', '/api/mcp-servers', { name: 'x', url: 'npx server' });
  await ask('test of a server that is down', 'POST', '/api/mcp-servers/one/test');
  await ask('enable without a trigger', 'POST', '/api/agents/builtin/root-cause/enable');
  for (const [path, verbs] of [
    ['sources', 'pause resume'],
    ['triggers', 'pause resume'],
    ['agents/builtin', 'enable disable'],
  ]) {
    for (const verb of verbs.split(' ')) {
      await ask(`${verb} ${path}`, 'POST', `/api/${path}/one/${verb}`);
      await ask(`${verb} unknown ${path}`, 'POST', `/api/${path}/nope/${verb}`);
    }
  }
  await ask('delete a source in use', 'DELETE', '/api/sources/one');
  for (const path of Object.keys(entries).reverse()) {
    await ask(`delete ${path}`, 'DELETE', `${path}/one`);
    await ask(`delete ${path} again`, 'DELETE', `${path}/one`);
  }
  for (const path of ['/query', '/derive', '/api/views']) await ask(`removed ${path}`, 'POST', path, {});
  await ask('unknown route', 'GET', '/api/nothing');
}

export async function signalSteps(ask) {
  const event = (service, more = {}) => ({
    service,
    level: 'info',
    message: 'served',
    ms: 12,
    path: '/42/items',
    ...more,
  });
  await ask('ingest one', 'POST', '/ingest/app', event('web', { at: secondsAgo(120) }));
  await ask('ingest a list', 'POST', '/ingest/app', [
    event('web', { level: 'ERR', at: secondsAgo(60) }),
    event('db-1'),
  ]);
  await ask('ingest lines', 'POST', '/ingest/app', '{"who": "x", "message": "a"}\n{"message": "b"}\n');
  await ask('ingest nothing', 'POST', '/ingest/app', '');
  await ask('ingest broken JSON', 'POST', '/ingest/app', '{"a": ');
  await ask('ingest to a poller', 'POST', '/ingest/logs', {});
  await ask('ingest to nobody', 'POST', '/ingest/nope', {});
  await ask('ingest unsigned', 'POST', '/ingest/signed', {}, { token: null });
  await ask('ingest probe', 'GET', '/ingest/app');
  const alert = {
    status: 'firing',
    labels: { alertname: 'DiskFull', service: 'pay' },
    annotations: { summary: '97%' },
    startsAt: secondsAgo(5),
  };
  await ask('ingest an alert', 'POST', '/ingest/alerts', { alerts: [alert] });
  const resource = { attributes: [{ key: 'service.name', value: { stringValue: 'cart' } }] };
  const logRecords = [{ timeUnixNano: `${Date.now()}000000`, severityText: 'ERROR', body: { stringValue: 'boom' } }];
  await ask('OTLP logs', 'POST', '/v1/logs', { resourceLogs: [{ resource, scopeLogs: [{ logRecords }] }] });
  await ask('remember', 'POST', '/remember', { key: 'noted', content: 'Cleared the logs.' });
  await ask('remember nothing', 'POST', '/remember', { key: 'noted', content: '' });
  await ask('remember in an unknown source', 'POST', '/remember', { key: 'noted', content: 'x', source: 'nope' });

  for (const service of ['web', 'pay', 'cart', 'db-1', 'nobody']) {
    await ask(`read ${service}`, 'POST', '/read', { selector: { service } });
  }
  await ask('read by key with payloads', 'POST', '/read', {
    selector: { key_value: 'fallback' },
    include_payload: true,
  });
  await ask('read a memory', 'POST', '/read', { selector: { key_value: 'noted' } });
  await ask('read with an empty selector', 'POST', '/read', { selector: {} });
  await ask('read without a selector', 'POST', '/read', {});
  await ask('read an unknown source', 'POST', '/read', { selector: { service: 'web' }, sources: ['nope'] });
  await ask('read an unknown project', 'POST', '/read', { selector: { service: 'web' }, project: 'nope' });
  await ask('read a bad window', 'POST', '/read', { selector: { service: 'web' }, window: 'soon' });
  for (const tail of ['', '/events?limit=2', '/fields']) {
    await ask(`source${tail}`, 'GET', `/api/sources/alerts${tail}`);
    await ask(`unknown source${tail}`, 'GET', `/api/sources/nope${tail}`);
  }
  for (const handle of ['source:alerts', 'trigger:errors', 'source:nope', 'view:v', 'alerts']) {
    await ask(`describe ${handle}`, 'GET', `/catalog/${handle}`);
  }
  await ask('test a source that is down', 'POST', '/api/sources/test', {
    name: 'x',
    connector: 'loki',
    config: { url: NOWHERE, query: '{a="b"}' },
  });
  await ask('discover an unknown connector', 'POST', '/api/sources/discover', { connector: 'nope', config: {} });
  for (const path of ['/health', '/api/entities', '/api/usage', '/api/usage/model']) await ask(path, 'GET', path);
}

export async function projectSteps(ask, projectId) {
  const path = `/api/projects/${projectId('Payments')}`;
  await ask('create a key', 'POST', '/api/keys', { name: 'unused', scopes: ['ingest', 'read'] });
  await ask('create a key with no scope', 'POST', '/api/keys', { name: 'x' });
  const reader = await ask('create a read key', 'POST', '/api/keys', { name: 'reader', scopes: ['read'] });
  const { secret: token } = await ask('create a project key', 'POST', `${path}/keys`, { name: 'bot' });
  await ask('keys', 'GET', '/api/keys');
  await ask('whoami', 'GET', '/api/whoami');
  await ask('no token', 'GET', '/api/sources', undefined, { token: null });
  await ask("Tares's own header", 'GET', '/api/whoami', undefined, {
    token: null,
    headers: { 'x-tares-token': reader.secret },
  });
  await ask('a read key writing', 'POST', '/remember', { key: 'a', content: 'b' }, { token: reader.secret });
  await ask('a read key exporting', 'GET', '/api/catalog/export', undefined, { token: reader.secret });
  await ask('revoke', 'DELETE', `/api/keys/${reader.id}`);
  await ask('revoke again', 'DELETE', `/api/keys/${reader.id}`);

  const asBot = (title, method, route, body = undefined) =>
    ask(`project key: ${title}`, method, route, body, { token });
  for (const route of ['/api/whoami', '/api/projects', '/api/sources', '/catalog/source:site'])
    await asBot(route, 'GET', route);
  await asBot('another project', 'GET', `/api/projects/${projectId('Default')}/findings`);
  await asBot('skills', 'GET', `${path}/skills`);
  await asBot('skill', 'GET', `${path}/skills/free-disk`);
  await asBot('stats', 'POST', `${path}/stats`, { by: 'service' });
  await asBot('stats outside', 'POST', `${path}/stats`, { by: 'service', sources: ['site'] });
  await asBot('read outside', 'POST', '/read', { selector: { service: 'web' } });
  await asBot('record', 'POST', `${path}/findings`, {
    entity: 'pay',
    finding: 'The disk is full.',
    verdict: 'rca',
    label: 'service',
  });
  await asBot('record too much', 'POST', `${path}/findings`, { entity: 'e'.repeat(513), finding: 'x' });
  await asBot('findings', 'GET', `${path}/findings?entity=pay`);
  await asBot('subscribe a private address', 'POST', `${path}/subscribe`, { url: NOWHERE });
  const { subscription_id } = await ask('subscribe to a project', 'POST', `${path}/subscribe`, { url: NOWHERE });
  await ask('subscribe to it again', 'POST', `${path}/subscribe`, { url: NOWHERE });
  await ask('unsubscribe from a project', 'DELETE', `${path}/subscribe/${subscription_id}`);
  await ask('findings of an unknown project', 'GET', '/api/projects/nope/findings');
  await ask('stats of an unknown project', 'POST', '/api/projects/nope/stats', { by: 'service' });
}

/** A firing, the run that it starts, and what each of the two sends out. `hook` is a stub server. */
export async function runSteps(ask, { client, hook, record }) {
  const agent = { name: 'first', trigger: 'errors', prompt: 'Look.', concludes: true, verdicts: [{ verdict: 'rca' }] };
  await client.post('/api/agents/builtin', { ...agent, webhook_url: `${hook.url}/finding`, webhook_token: 't' });
  await client.post('/api/agents/builtin/first/enable');
  await ask('subscribe to nothing', 'POST', '/subscribe', { trigger: 'nope', url: hook.url });
  const { subscription_id } = await ask('subscribe', 'POST', '/subscribe', {
    trigger: 'errors',
    url: `${hook.url}/firing`,
  });
  await client.ingest('app', { service: 'db-2', level: 'error', message: 'disk full', ms: 1 });
  for (const path of ['/firing', '/finding']) {
    const { body } = await until(`a post to ${path}`, () => hook.requests.find((request) => request.path === path));
    record(`webhook ${path}`, 200, JSON.parse(body));
  }
  await until('the delivery on the run', async () => (await client.get('/api/agents/builtin/first/runs'))[0].delivery);
  const [run] = await ask('runs', 'GET', '/api/agents/builtin/first/runs');
  await ask('runs of nobody', 'GET', '/api/agents/builtin/nope/runs');
  await ask('rerun', 'POST', `/api/agents/builtin/first/runs/${run.id}/rerun`);
  await until('the second finding', () => hook.requests.filter(({ path }) => path === '/finding').length === 2);
  for (const path of ['/api/subscriptions', '/api/agents']) await ask(path, 'GET', path);
  await ask('unsubscribe', 'POST', '/unsubscribe', { subscription_id });
}
