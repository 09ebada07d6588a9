import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { muteSchema, triggerSchema } from './index.js';

const THRESHOLD = { aggregate: 'avg', field: 'ms', predicate: '> 500', window: '5m' };
const parse = (fields) => triggerSchema.safeParse({ name: 'slow', sources: ['logs'], condition: THRESHOLD, ...fields });
const faults = (fields) => parse(fields).error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);

test.each([
  [THRESHOLD],
  [{ aggregate: 'rate', predicate: '<=0.5', window: '1m', for: '2m', group_by: 'env', per: ['http.route'] }],
  [{ absent_for: '26h', expect: ['backup', 7] }],
  [{ cron: '0 2 * * MON-FRI', timezone: 'Europe/Berlin', grace: '30m' }],
  [{ forecast: 'used_pct', reaches: 0, within: '4h' }],
  [{ every: '10m', summary_by: ['service'], summary: 'rich' }],
])('%j is accepted, and so is the output', (condition) => {
  const { data } = parse({ condition, description: 'Slow answers...' });
  expect(triggerSchema.parse(data)).toEqual(data);
});

test('what Tares exports and ignores is dropped', () => {
  const condition = {
    every: '5m',
    aggregate: 'count',
    predicate: '',
    window: '5m',
    field: null,
    group_by: ['key_value'],
  };
  const { data } = parse({ condition, key_field: '', emit: { kind: '', attach_view: true }, description: 'A look.' });
  expect([data.condition, data.emit, data.description]).toEqual([{ every: '5m' }, { context_window: '15m' }, 'A look']);
});

test.each([
  [{ ...THRESHOLD, aggregate: 'mean' }, /^condition.aggregate: .*count, sum, avg/],
  [{ ...THRESHOLD, field: undefined }, /^condition.field: is required for the aggregate avg/],
  [{ ...THRESHOLD, predicate: '!= 3' }, /^condition.predicate: .*>=, <=/],
  [{ aggregate: 'count', window: '5m' }, /^condition.predicate: is required/],
  [{ absent_for: '1h', window: '5m' }, /^condition.window: does not apply to an absence/],
  [{ absent_for: '1h', expect: ['a'], group_by: ['env'] }, /^condition.expect: .*use per/],
  [{ cron: '0 2 30 2 *' }, /^condition.cron: .*comes due/],
  [{ cron: '61 * * * *' }, /^condition.cron:/],
  [{ cron: '0 2 * * *', timezone: 'Berlin' }, /^condition.timezone: .*Europe\/Berlin/],
  [{ forecast: 'used', within: '4h' }, /^condition.reaches: is required/],
  [{ every: '30s' }, /^condition.every: must be at least 60s/],
  [{ every: '5m', summary: 'full' }, /^condition.summary: must be "rich"/],
  [{ every: '5m', summary: { baseline: 'many' } }, /^condition.summary.*baseline: .*number/],
  [{ every: '5m', summary: { examples: 9 } }, /^condition.summary.*examples: .*5/],
  [{}, /^condition: needs one of aggregate .*every/],
])('%j is refused by its field', (condition, message) => {
  expect(faults({ condition })).toEqual([expect.stringMatching(message)]);
});

test.each([
  [{ op: 'like', value: 'a' }, /^filters.0.op: must be one of eq, neq/],
  [{ op: 'gt', value: 'many' }, /^filters.0.value: must be a number/],
  [{ op: 'in', value: [] }, /^filters.0.value: .*1 to 100/],
  [{ op: 'eq', value: ['a'] }, /^filters.0.value: .*needs op "in"/],
])('the filter %j is refused by its field', (filter, message) => {
  expect(faults({ filters: [{ field: 'level', ...filter }] })).toEqual([expect.stringMatching(message)]);
});

test.each([
  ['2031-01-31T06:00:00Z', '2031-01-31T06:00:00Z'],
  ['2031-01-31 06:00 UTC', '2031-01-31T06:00:00Z'],
  ['2031-01-31 07:00+0100', '2031-01-31T07:00:00+01:00'],
  ['Retired', 'retired'],
  ['2031-02-30T06:00:00Z', undefined],
  ['2031-01-31 06:00', undefined],
])('a mute until %s', (until, expected) => {
  expect(muteSchema.safeParse({ match: { host: 'db-7' }, until, reason: 'so' }).data?.until).toBe(expected);
});

test("an editor's schema knows every key of a condition", () => {
  const { properties } = z.toJSONSchema(triggerSchema, { io: 'input' }).properties.condition;
  expect(Object.keys(properties)).toEqual(
    expect.arrayContaining(['aggregate', 'absent_for', 'cron', 'forecast', 'every']),
  );
});
