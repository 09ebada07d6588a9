import { beforeAll, expect, test } from '@jest/globals';
import { line, times, useEvidence } from '../testing/use-evidence.js';

const scene = useEvidence();
const stats = async (more) =>
  (
    await scene.evidence.stats({}, { by: 'level', window: '10m', top: 20, where: { service: 'shop' }, ...more })
  ).stats.split('\n');

beforeAll(async () => {
  const counts = { error: [50, 10], fatal: [7, 0], debug: [0, 3], info: [20, 20], warn: [4, 5] };
  await scene.store([
    ...Object.entries(counts).flatMap(([level, [now, before]]) =>
      times(now + before, (i) => line('shop', 'x', i < now ? 5 : 15, { level })),
    ),
    line('shop', 'too old', 21),
    line('shop', 'no level', 1, { level: null }),
    line('other', 'x', 1, { level: 'odd | 1\ntotal', numbers: { status: 503 } }),
  ]);
});

test('rows come by largest change, and then the total', async () => {
  expect(await stats()).toEqual([
    'stats: events by level where service=shop, the last 10m against the 10m before',
    'level | now | before | change',
    'error | 50 | 10 | +40 (x5.0)',
    'fatal | 7 | 0 | new',
    'debug | 0 | 3 | gone',
    'warn | 4 | 5 | -1 (x0.8)',
    'info | 20 | 20 | none',
    'total | 81 | 38 | +43 (x2.1)',
  ]);
});

test('values past top are counted in the total', async () => {
  expect((await stats({ top: 1 })).slice(3)).toEqual([
    '(4 more values, counted in the total)',
    'total | 81 | 38 | +43 (x2.1)',
  ]);
});

test('a number label and a built-in field can be counted by, and a label that no event has says so', async () => {
  expect(await stats({ by: 'status', where: null })).toContain('503 | 1 | 0 | new');
  expect(await stats({ by: 'key_value', where: {} })).toContain('other | 1 | 0 | new');
  expect(await stats({ by: 'zone' })).toContain('(no event in either window has zone)');
});

test('M8: a value cannot pass for a row', async () => {
  expect((await stats({ where: { service: 'other' } })).slice(2)).toEqual([
    '«odd | 1 ⏎ total» | 1 | 0 | new',
    'total | 1 | 0 | new',
  ]);
});
