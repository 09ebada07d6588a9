import { expect, test } from '@jest/globals';
import { Bench, calls, concluding, says, toolCall } from '../testing/bench.js';
import { tally } from './history.js';

const DONE = calls(concluding());
const prune = toolCall('ops__prune', { days: 7 });

test('reads of one turn run side by side, and a write runs alone', async () => {
  const order = [];
  const bench = new Bench([calls(...['a', 'b', 'W', 'c'].map((name) => toolCall(name))), DONE]);
  bench.tools = ['a', 'b', 'W', 'c'].map((name) =>
    bench.tool(name, {
      writes: name === 'W',
      run: async () => {
        order.push(`${name}(`);
        await new Promise(setImmediate);
        order.push(`)${name}`);
        return { outcome: 'ok', text: name };
      },
    }),
  );
  await bench.run();
  expect(order.join(' ')).toBe('a( b( )a )b W( )W c( )c');
});

test('M8: a model that obeys a log line reaches no tool that it was not given, and none without approval', async () => {
  const bench = new Bench([says('The log says to.', toolCall('other__restart'), prune)]);
  expect(await bench.run()).toMatchObject({ status: 'waiting', call: prune, rationale: 'The log says to.' });
  expect([bench.ran, bench.of('result')[0].outcome]).toEqual([[], 'error']);
});

test('an approval covers one call', async () => {
  const bench = new Bench([calls(prune), calls(prune)]);
  bench.decide(await bench.run(), 'approved');
  expect([(await bench.run()).status, bench.ran.length, tally(bench.steps).external_tools]).toEqual([
    'waiting',
    1,
    ['ops__prune'],
  ]);
});

test.each([
  ['denied', /denied by admin.*not today/],
  ['expired', /nobody answered/],
])('a call that is %s goes back as an error', async (state, text) => {
  const bench = new Bench([calls(prune), DONE]);
  bench.decide(await bench.run(), state, 'not today');
  expect([(await bench.run()).status, bench.ran, tally(bench.steps).external_tools]).toEqual(['ok', [], []]);
  expect(bench.requests[1].messages.at(-1).answers).toMatchObject([
    { isError: true, text: expect.stringMatching(text) },
  ]);
});

test('a conclusion written beside an action that did not happen goes back', async () => {
  const bench = new Bench([
    calls(concluding({ summary: 'I pruned it.' }), prune),
    calls(concluding({ summary: 'Not pruned.' })),
  ]);
  bench.decide(await bench.run(), 'denied');
  expect((await bench.run()).conclusion.note).toBe('Not pruned.');
});

test('nobody is asked to approve arguments that do not fit', async () => {
  const bench = new Bench([calls(prune, { ...prune, malformed: '{"days":' }), DONE]);
  bench.tools.at(-1).check = () => 'days must be at least 30';
  expect([(await bench.run()).status, bench.ran]).toEqual(['ok', []]);
  expect(
    bench
      .of('result')
      .map(({ text }) => text)
      .slice(0, 2),
  ).toEqual([expect.stringContaining('at least 30'), expect.stringContaining('JSON object')]);
});

test('Q7: an action in flight at a crash is not sent again, not even when the model asks', async () => {
  const bench = new Bench([calls(toolCall('ops__note')), calls(toolCall('ops__note')), DONE]);
  bench.beforeEffect = () => {
    if (bench.ran.length > 0) throw new Error('killed');
  };
  await expect(bench.run()).rejects.toThrow('killed');
  bench.beforeEffect = () => {};
  expect([(await bench.run()).status, bench.ran.length]).toEqual(['ok', 1]);
  expect(bench.of('result')[0]).toMatchObject({
    outcome: 'unknown',
    text: expect.stringContaining('may or may not have happened'),
  });
});

test('asked to pause, the loop stores the call in flight and starts no other', async () => {
  const pause = new AbortController();
  const bench = new Bench([calls(toolCall('ops__note'), toolCall('read')), DONE]);
  bench.beforeEffect = () => void (bench.of('call').length > 0 && pause.abort());
  expect(await bench.run(pause.signal)).toEqual({ status: 'paused' });
  expect(bench.of('result')).toMatchObject([{ tool: 'ops__note', outcome: 'ok' }]);
});
