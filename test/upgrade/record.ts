// `npx tsx test/upgrade/record.ts` uses this version until every table has rows, and dumps it into fixtures/.
// Run it once for each release. A dump of a released version is never recorded again.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cluster } from '../support/cluster.js';
import { queryOnce } from '../support/database.js';
import { startPostgres } from '../support/global-postgres.js';
import { KafkaBroker } from '../support/kafka.js';
import { ROOT } from '../support/root.js';
import { call, conclude, inTurn, ScriptedModel } from '../support/scripted-model.js';
import { StubServer } from '../support/stub-server.js';
import { ToolServer } from '../support/tool-server.js';
import { secondsAgo, until } from '../support/wait.js';
import { INGEST_KEY, rowCounts } from './stored.js';

const postgres = await startPostgres();
const hook = new StubServer(() => ({ body: [{ id: 1, depth: 3 }] }));
const [broker, model, tools] = [
  new KafkaBroker(),
  new ScriptedModel(),
  new ToolServer({ prune: { run: () => 'pruned' } }),
];
const parts = [hook, broker, model, tools];
await Promise.all(parts.map((part) => part.start()));
const cluster = await new Cluster({ DATABASE_URL: postgres.url, ...model.env }).start();
const sql = (text) => queryOnce(postgres.url, text);
try {
  await broker.createTopic('lines');
  await broker.produce('lines', [{ value: { message: 'from a topic' } }, { value: null }]);
  const cite = ({ first }) => conclude({ evidence: [Number(/#(\d+)/.exec(first)[1])] });
  const labels = [
    { name: 'host', field: 'host', primary: true },
    { name: 'address', field: 'address' },
  ];
  const agent = { trigger: 'firing', enabled: true, concludes: true };
  await cluster.post('/api/integrations/github', { name: 'bot', token: 'a-github-token' });
  await cluster.apply({
    sources: [
      { name: 'logs', connector: 'webhook', ingest_key: INGEST_KEY, config: { text_template: '{message}', labels } },
      { name: 'alerts', connector: 'alertmanager', config: { key_label: 'host' } },
      { name: 'queue', connector: 'http_poll', poll: '1h', config: { url: hook.url, id_field: 'id' } },
      { name: 'topic', connector: 'kafka', config: { brokers: broker.address, topics: 'lines' } },
      {
        name: 'runbooks',
        connector: 'reference',
        config: { attachments: [{ name: 'disk', content: 'Rotate first.', labels: { host: 'db-1' } }] },
      },
    ],
    entities: [{ label: 'host', also: ['address'], learn_from: { source: 'logs', alias: 'address', name: 'host' } }],
    triggers: [
      {
        name: 'firing',
        sources: ['alerts'],
        key_field: 'host',
        condition: { aggregate: 'count', predicate: '> 0', window: '5m' },
        notify: [{ to: 'webhook', url: hook.url }],
      },
    ],
    mcp_servers: [{ name: 'ops', url: tools.url, auth_value: 'credential:github/bot' }],
    agents: [
      { ...agent, name: 'reader', prompt: model.script(cite).prompt },
      { ...agent, name: 'actor', prompt: model.script(inTurn(call('ops__prune'))).prompt, mcp_servers: ['ops'] },
    ],
    skills: [{ name: 'disks', description: 'Freeing space', body: 'Look at the logs.' }],
    mutes: [{ match: { host: 'db-9' }, until: 'retired', reason: 'Gone' }],
  });
  const { secret } = await cluster.post('/api/keys', { name: 'viewer', scopes: ['read'] });
  await cluster.post('/subscribe', { trigger: 'firing', url: hook.url });
  await cluster.post('/remember', { key: 'db-1', content: 'Fixed by clearing old logs.' });
  const line = (index) => ({ host: 'db-1', address: 'db-1.internal', message: `wrote segment ${index} 磁盘` });
  await cluster.ingest(
    'logs',
    Array.from({ length: 120 }, (_, index) => line(index)),
  );
  await cluster.ingest('alerts', { labels: { alertname: 'DiskFull', host: 'db-1' }, startsAt: secondsAgo(5) });
  const settled = ['findings', 'approvals', 'dead_letters', 'source_cursors', 'pattern_counts'];
  for (const table of settled) await until(table, async () => (await sql(`select from ${table}`)).length > 0);

  // Work in flight is stored data too: a commit that no trigger has seen, and the rows that last a moment.
  await Promise.all([...cluster.of('triggers'), ...cluster.of('agents')].map(({ child }) => child.stop()));
  await cluster.ingest('logs', line(120));
  await cluster.stop();
  await sql(`insert into announcements (run_id) select run_id from findings;
    insert into fetch_requests (source, key, done) values ('queue', 'db-1', true);
    insert into trigger_faults (trigger, error) values ('firing', 'It could not be judged.')`);
  const empty = Object.entries(await rowCounts(postgres.url)).filter(([, count]) => count === 0);
  if (empty.length > 0) throw new Error(`No rows in ${empty.map(([table]) => table).join(', ')}.`);

  const flags = ['--schema=public', '--no-owner', '--no-privileges', '--no-comments', '--rows-per-insert=1000'];
  const dump = execFileSync('pg_dump', [...flags, postgres.url], { encoding: 'utf8' })
    .replace(/^(--|\\(un)?restrict |CREATE SCHEMA public).*\n/gm, '')
    .replace(/\n{2,}/g, '\n');
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  writeFileSync(join(import.meta.dirname, 'fixtures', `${version}.sql`), `-- viewer key: ${secret}\n${dump}`);
} finally {
  await cluster.stop();
  await Promise.all([postgres, ...parts].map((part) => part.stop()));
}
