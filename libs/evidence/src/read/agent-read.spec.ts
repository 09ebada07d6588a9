import { beforeAll, expect, test } from '@jest/globals';
import { line, memory, times, useEvidence } from '../testing/use-evidence.js';

const scene = useEvidence();
const read = (service, more = {}) =>
  scene.evidence.readTool(['Default'], { selector: { service }, window: '1h', ...more });
let rareId;

beforeAll(async () => {
  await scene.source('logs', { projects: ['Default'] });
  [rareId] = await scene.store([
    line('busy', 'cannot open the state file', 50),
    ...times(5000, (i) => line('busy', `GET /orders/${i} 200`, 45 - i / 200)),
    memory('busy', 'fixed by rotating', 9000),
  ]);
});

test('a few events are shown one by one, oldest first, a stack trace whole', async () => {
  const trace = ['boom', ...times(60, (i) => `at frame${i}`)].join('\n');
  const ids = await scene.store([line('calm', 'started', 9), line('calm', trace, 2, { level: 'error' })]);
  const shown = await read('calm');
  expect(shown.ids).toEqual(ids);
  expect(shown.text).toMatch(new RegExp(`#${ids[0]} 9m.* ago \\[logs] «started» · level=info`));
  expect(shown.text).toContain('frame30');
});

test('a busy entity is folded into patterns, which keep the rare line and the memory', async () => {
  const { text, ids } = await read('busy');
  expect(text).toContain('5,001 events, folded into 2 patterns');
  expect(text).toMatch(/×5,000.*GET \/orders/);
  expect(text).toContain('fixed by rotating');
  expect(ids).toContain(rareId);
  expect(text.length).toBeLessThan(5000);
});

test('contains looks closer, and is itself folded when it matches many', async () => {
  expect((await read('busy', { contains: 'STATE FILE' })).ids).toEqual([rareId]);
  expect((await read('busy', { contains: '/orders/1' })).text).toContain('1,111 events, folded into 1 pattern.');
  expect((await read('busy', { contains: '%_' })).ids).toEqual([]);
});
