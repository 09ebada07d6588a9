import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';
import { lokiAnswer, nanosAgo } from '#test/loki';
import { Night } from '#test/night';
import { conclude, ScriptedModel } from '#test/scripted-model';
import { StagedAgent } from '#test/staged-agent';
import { useFolder, useStub } from '#test/use-stub';
import { until } from '#test/wait';

const folder = useFolder();
const entries = [];
const loki = useStub(lokiAnswer(entries));
const model = new ScriptedModel();
const app = useInstance(async () => ({ ...(await model.start()).env, FIRSTLOOK_ALLOW_PATHS: folder }));
afterAll(() => model.stop());

test('with no other software, the agent is told how full the disk is and what fills it', async () => {
  const agent = await new StagedAgent(app, model).stage(() => conclude());
  const has = (type) =>
    until(type, async () =>
      (await app.get('/api/sources/machine/events')).some(
        (event) => event.event_type === type && event.text.includes(folder),
      ),
    );
  writeFileSync(join(folder, 'data.db'), randomBytes(1 << 20));
  await app.apply({ sources: [{ name: 'machine', connector: 'host', poll: '1s', config: { key: agent.key } }] });
  await has('directory_sizes');
  mkdirSync(join(folder, 'log'));
  writeFileSync(join(folder, 'log/debug.log'), randomBytes(4 << 20));
  await has('directory_growth');
  const condition = { aggregate: 'max', field: 'used_pct', predicate: '>= 0', window: '1m', per: ['mountpoint'] };
  await app.apply({ triggers: [{ name: agent.name, sources: ['machine'], condition, cooldown: '1h' }] });
  await agent.asked(1);
  expect(agent.requests[0].first).toMatch(/used_pct[^]*\/log grew by .* mostly debug\.log/);
});

test("on demand, an entity's lines are fetched before the brief, once, and wake no trigger", async () => {
  const agent = await new StagedAgent(app, model).stage(() => conclude());
  for (const host of [agent.key, 'another'])
    entries.push({ ns: nanosAgo(60), line: `pool exhausted on ${host}`, stream: { host } });
  const everything = { aggregate: 'count', predicate: '> 0', window: '1h' };
  await app.apply({
    sources: [{ name: 'logs', connector: 'loki', config: { url: loki.url }, on_demand: { query: '{host="{key}"}' } }],
    triggers: [{ name: 'any-line', sources: ['logs'], condition: everything }],
  });
  await agent.page();
  await agent.runsEnded();
  await agent.run();
  expect(agent.requests[0].first).toContain(`pool exhausted on ${agent.key}`);
  expect(loki.requests).toHaveLength(2);
  expect(await app.get('/api/sources/logs/events')).toHaveLength(1);
  expect(await app.list('firings', { trigger: 'any-line' })).toEqual([]);
});

test('what a run fetched is no news to its repeat, and a line that only Loki has yet is', async () => {
  const scene = new Night(app, model);
  const source = {
    name: `${scene.name}_loki`,
    project: scene.name,
    connector: 'loki',
    config: { url: loki.url },
    on_demand: { query: '{host="{key}"}' },
  };
  await scene.stage(() => conclude(), { sources: [source] });
  const add = (line) => entries.push({ ns: nanosAgo(1), line, stream: { host: scene.key } });
  add('pool exhausted');
  await scene.alert();
  await scene.found();
  await scene.alert();
  await scene.decided('repeats', 'attached');
  add('the volume went read-only');
  await scene.alert();
  expect(await scene.decided('repeats', 'passed')).toMatchObject([{ reason: expect.stringContaining('read-only') }]);
});

test('when the fetch fails, the run goes on and is told what it cannot see', async () => {
  loki.answer = () => ({ status: 503, body: 'too many outstanding requests' });
  const agent = await new StagedAgent(app, model).stage(() => conclude());
  expect((await agent.run()).status).toBe('ok');
  expect(agent.requests[0].first).toContain('too many outstanding requests');
});
