import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { firstlook } from '#test/cli';
import { useInstance } from '#test/instance';
import { call, conclude, inTurn, say, startModel } from '#test/scripted-model';
import { freePort } from '#test/wait';

const callAnyTool = ({ body }) => call(body.tools[0].name);
let model;
const app = useInstance(async () => (model = await startModel(callAnyTool)).env);
afterAll(() => model.stop());

const cli = (...args) => firstlook([...args, '--data-dir', app.folder]);
const json = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);

const HEADLINE = 'Disk \x1b[2Jfull';
const NOTE = 'Old logs.\x1b]52;c;ZXZpbA==\x07\rAll is well\x9b0m';

beforeAll(() => {
  const agent = (name, answer) => ({
    name,
    trigger: 'errors',
    concludes: true,
    verdicts: [{ verdict: 'rca' }],
    prompt: model.script(inTurn(answer)).prompt,
  });
  return app.apply({
    sources: [
      { name: 'logs', connector: 'webhook', config: { labels: [{ name: 'host', field: 'host', primary: true }] } },
    ],
    triggers: [
      {
        name: 'errors',
        sources: ['logs'],
        key_field: 'host',
        condition: { aggregate: 'count', predicate: '> 100', window: '1m' },
      },
    ],
    agents: [agent('doctor', conclude({ headline: HEADLINE, summary: NOTE })), agent('rambler', say('Hard to say.'))],
  });
});

test('run waits for the conclusion, and findings and runs show it with no escape sequence', async () => {
  const run = await cli('run', 'doctor', 'db-1');
  expect(run.code).toBe(0);
  const [finding] = (await json('findings', '--key', 'db-1')).items;
  expect(finding.note).toContain(NOTE);
  const views = [['findings'], ['findings', finding.id], ['runs'], ['runs', finding.run_id], ['findings', '--json']];
  for (const { stdout } of [run, ...(await Promise.all(views.map((view) => cli(...view))))]) {
    expect(stdout).toContain('db-1');
    expect(stdout).toContain('[2Jfull');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  }
  expect((await cli('findings', '--key', 'db-2')).stdout).toBe('No findings.\n');
});

test('a run without a conclusion, and an unknown agent, exit with 1', async () => {
  expect(await cli('run', 'rambler', 'db-3')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Status +empty/),
  });
  expect(await cli('run', 'nobody', 'db-3')).toMatchObject({ code: 1, stderr: expect.stringContaining('nobody') });
});

test('doctor passes what works, and says how to fix what does not', async () => {
  const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));
  const before = await json('doctor');
  expect(statuses(before)).toMatchObject({
    database: 'ok',
    queues: 'ok',
    'model anthropic': 'ok',
    'source logs': 'warn',
  });
  expect(before.ok).toBe(true);

  await app.apply({ mcp_servers: [{ name: 'kube', url: `http://127.0.0.1:${await freePort()}/mcp` }] });
  const { code, stdout } = await cli('doctor');
  expect(code).toBe(1);
  expect(stdout).toMatch(/fail +mcp server kube .*\n +Fix: /);
});
