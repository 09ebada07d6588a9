import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readJson, readJsonOrText } from './items.js';

const fieldsOf = (items) => items.map((item) => item.fields);

test('an array, JSON Lines and indented values give the same items, each with its own text', () => {
  const records = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })), { maxLength: 5 });
  const property = fc.property(records, (given) => {
    fc.pre(!/\d{16}/.test(JSON.stringify(given)));
    const expected = JSON.parse(JSON.stringify(given));
    const lines = given.map((record) => JSON.stringify(record));
    const indented = given.map((record) => JSON.stringify(record, null, 2));
    for (const body of [JSON.stringify(given, null, 1), lines.join('\r\n\r\n'), lines.join(''), indented.join('\n')]) {
      for (const items of [readJson(body), readJsonOrText(body)]) {
        expect(JSON.stringify(fieldsOf(items))).toBe(JSON.stringify(expected));
        expect(JSON.stringify(items.map((item) => JSON.parse(item.json)))).toBe(JSON.stringify(expected));
      }
    }
  });
  fc.assert(property, { seed: 2 });
});

test('a scalar becomes {value}', () => {
  expect(fieldsOf(readJson('[1, "a", null, [2]]'))).toEqual([
    { value: 1 },
    { value: 'a' },
    { value: null },
    { value: [2] },
  ]);
});

test('a 64-bit id keeps its digits', () => {
  const json = '{"id": 1234567890123456789, "note": "a:1234567890123456789", "ratio": 0.12345678901234567}';
  expect(readJson(json)).toEqual([
    { json, fields: { id: '1234567890123456789', note: 'a:1234567890123456789', ratio: 0.12345678901234567 } },
  ]);
});

test.each([
  ['{"service": ', 1],
  ['[{"a": 1}', 1],
  ['[1}', 1],
  ['{"a": 1}\n\n{"a": "cut\n{"a": 3}', 3],
  ['[\n{"a": 1},\n{a: 2}\n]', 3],
  ['disk full', 1],
])('%j is refused as JSON, naming line %i', (body, line) => {
  expect(() => readJson(body)).toThrow(`on line ${line}.`);
});

test('nesting is allowed to 64 levels', () => {
  const nested = (levels) => `{"a":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}}`;
  expect(readJson(nested(64))).toHaveLength(1);
  for (const read of [readJson, readJsonOrText]) expect(() => read(nested(65))).toThrow('64 levels');
});

test('lines of text and of JSON mix, and a broken line costs no other', () => {
  const items = readJsonOrText('{"a": 1}\r\n[INFO] started\n\n{"a": "cut\n200\n{"a": 2}');
  expect(fieldsOf(items)).toEqual([
    { a: 1 },
    { message: '[INFO] started' },
    { message: '{"a": "cut' },
    { message: '200' },
    { a: 2 },
  ]);
});

test('brackets that never close are not taken for nesting', () => {
  expect(readJsonOrText('[2026-03-04] \u001b[31mfailed\u001b[0m\n'.repeat(100))).toHaveLength(100);
  expect(readJsonOrText('{"a": {"b": 1,\n'.repeat(100))).toHaveLength(100);
});

test('too many events are refused', () => {
  expect(() => readJson(`[${'1,'.repeat(250_000)}1]`)).toThrow('250,000');
  expect(() => readJsonOrText('a\n'.repeat(250_001))).toThrow('250,000');
});
