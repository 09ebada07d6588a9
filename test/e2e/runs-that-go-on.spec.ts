import { afterAll, expect, test } from '@jest/globals';
import { Instance, useInstance } from '#test/instance';
import { call, conclude, inTurn, never, ScriptedModel } from '#test/scripted-model';
import { StagedAgent } from '#test/staged-agent';
import { ToolServer, WRITES } from '#test/tool-server';
import { until } from '#test/wait';

let finishPruning;
const model = new ScriptedModel();
const ops = new ToolServer({
  hang: { annotations: WRITES, run: never },
  slow: { annotations: WRITES, run: () => new Promise((resolve) => (finishPruning = () => resolve('pruned'))) },
  ticket: { annotations: WRITES, run: () => 'opened' },
  wipe: { run: () => 'wiped' },
});
const app = useInstance(async () => (await Promise.all([model.start(), ops.start()]))[0].env);
afterAll(() => Promise.all([model.stop(), ops.stop()]));

const stage = (answer) =>
  new StagedAgent(app, model).stage(answer, { mcp_servers: ['ops'] }, { mcp_servers: [{ name: 'ops', url: ops.url }] });
const sent = (tool) => ops.calls.filter(({ name }) => name === tool).length;
const read = (window) => call('read', { selector: { service: 'db-1' }, window });

test('Q7: after SIGKILL, runs resume from their last step, repeat no action, and still wait for approval', async () => {
  const thinking = await stage(({ turn }) =>
    turn < 2 ? read(`${turn + 1}h`) : thinking.requests.length === 3 ? never() : conclude(),
  );
  const acting = await stage(inTurn(call('ops__hang'), conclude()));
  const waiting = await stage(inTurn(call('ops__wipe'), conclude()));
  const runs = await Promise.all([thinking, acting, waiting].map((agent) => agent.start()));
  const [approval] = await Promise.all([
    waiting.approval(),
    thinking.asked(3),
    until('the action', () => sent('hang') === 1),
  ]);

  await app.restart('SIGKILL');
  await app.post(`/api/approvals/${approval.id}`, { decision: 'approve' });
  expect((await Promise.all(runs.map((run) => thinking.ended(run)))).map(({ status }) => status)).toEqual([
    'ok',
    'ok',
    'ok',
  ]);
  expect(thinking.requests.map(({ turn }) => turn)).toEqual([0, 1, 2, 2]);
  expect([sent('hang'), sent('wipe')]).toEqual([1, 1]);
  expect(acting.requests[1].results).toEqual([
    { isError: true, text: expect.stringContaining('may or may not have happened') },
  ]);
});

test('on SIGTERM the action in flight finishes and is stored, and the run is handed back', async () => {
  const draining = app.child;
  const agent = await stage(({ turn }) => (turn === 0 ? call('ops__slow') : draining.running ? never() : conclude()));
  const run = await agent.start();
  await until('the action', () => sent('slow') === 1);
  const stopped = app.child.stop('SIGTERM');
  await until('the drain', () => app.child.output.includes('Stopping'));
  finishPruning();
  await stopped;
  expect(await app.sql('select status from runs where id = $1', [run.id])).toEqual([{ status: 'queued' }]);

  await app.start();
  expect([(await agent.ended(run)).status, sent('slow'), agent.requests.at(-1).results]).toEqual([
    'ok',
    1,
    [{ isError: false, text: 'pruned' }],
  ]);
});

test('Q8: a frozen worker that wakes after another took over neither calls out nor writes', async () => {
  let answerFrozen;
  const script = inTurn(call('ops__ticket'), conclude());
  const agent = await stage((request) =>
    answerFrozen ? script(request) : new Promise((resolve) => (answerFrozen = resolve)),
  );
  const run = await agent.start();
  await agent.asked(1);

  const other = Object.assign(new Instance(model.env), { database: { ...app.database, drop: () => {} } });
  await other.start();
  app.child.process.kill('SIGSTOP');
  try {
    // Stands for the ten seconds that the claim would take to lapse.
    await app.sql('update runs set claimed_until = now() where id = $1', [run.id]);
    await new StagedAgent(other, model).ended(run);
  } finally {
    answerFrozen(call('ops__ticket'));
    app.child.process.kill('SIGCONT');
    await other.stop();
  }
  await until('the first worker to let go', () => app.child.output.match(new RegExp(`${run.id}.*left a run`)));
  expect([sent('ticket'), (await agent.findings()).length, (await agent.ended(run)).rounds]).toEqual([1, 1, 2]);
});
