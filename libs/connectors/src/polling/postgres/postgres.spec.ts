import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import pg from 'pg';
import { freshDatabase, queryOnce } from '#test/database';
import { Polled, skipAhead } from '#test/polled';
import { until } from '#test/wait';
import { postgres } from './postgres.js';

let database;
beforeAll(async () => void (database = await freshDatabase()));
afterAll(() => database.drop());
afterEach(() => skipAhead());

const sql = (text) => queryOnce(database.url, text);
const follow = (table, cursor_column, more = {}) =>
  new Polled(postgres, { dsn: database.url, table, cursor_column, ...more });
const idsOf = async (source) => (await source.poll()).map(({ payload }) => JSON.parse(payload).id);

test('a row becomes an event, and an update another', async () => {
  await sql(`create table orders (id bigint primary key, shop text, status text, card text, updated_at timestamptz);
    insert into orders values (9007199254740993, 'acme', 'paid', 'hush', '2026-01-01 02:00:00.000001+02')`);
  const labels = [
    { name: 'shop', field: 'shop', primary: true },
    { name: 'id', field: 'id' },
  ];
  const source = follow('public.Orders', 'Updated_At', { columns: 'status', labels });
  const [event] = await source.poll();
  expect(event).toMatchObject({ key: 'acme', type: 'orders', text: 'acme status=paid', at: Date.parse('2026-01-01') });
  expect([event.labels.id, event.payload.includes('hush')]).toEqual(['9007199254740993', false]);
  expect(await source.poll()).toEqual([]);
  await sql(`update orders set status = 'refunded', updated_at = updated_at + interval '1 microsecond'`);
  expect(await source.texts()).toEqual(['acme status=refunded']);
});

test.each(['primary key', ''])('pages to the end through rows that share a cursor value (%s)', async (key) => {
  await sql(`drop table if exists "Ties"; create table "Ties" (id int ${key}, day date);
    insert into "Ties" select n, '2026-01-01'::date + n / 40 from generate_series(1, 100) n`);
  const source = follow('Ties', 'day', { limit: 7 });
  expect((await idsOf(source)).sort((a, b) => a - b)).toEqual(Array.from({ length: 100 }, (_, n) => n + 1));
  skipAhead(200);
  expect(await idsOf(source)).toEqual([]);
});

test('rows that are equal in every way are all stored', async () => {
  await sql(`create table twins (id int); insert into twins values (1), (1), (1), (null)`);
  expect(await follow('twins', 'id', { limit: 2, text_template: 'row {id}' }).texts()).toEqual(Array(3).fill('row 1'));
});

test('a row that commits after a later one is still stored, once', async () => {
  await sql('create table jobs (id serial primary key)');
  const source = follow('jobs', 'id');
  const slow = new pg.Client({ connectionString: database.url });
  await slow.connect();
  await slow.query('begin; insert into jobs default values');
  await sql('insert into jobs default values');
  expect(await idsOf(source)).toEqual([2]);
  await slow.query('commit');
  await slow.end();
  skipAhead(5);
  expect(await idsOf(source)).toEqual([1]);
  skipAhead(200);
  expect(await idsOf(source)).toEqual([]);
});

test('a transaction that stays open for an hour, and writes only then, loses no row', async () => {
  await sql('create table imports (id int primary key, updated_at timestamptz default now())');
  const source = follow('imports', 'updated_at');
  const slow = new pg.Client({ connectionString: database.url });
  await slow.connect();
  await slow.query('begin');
  await sql('insert into imports values (2)');
  expect(await idsOf(source)).toEqual([2]);
  skipAhead(3600);
  expect(await idsOf(source)).toEqual([]);
  await slow.query('insert into imports values (1); commit');
  await slow.end();
  const late = await until('the late row', async () => (await idsOf(source))[0]);
  expect([late, await idsOf(source)]).toEqual([1, []]);
});

test('a wrong name is explained, and is never run as SQL', async () => {
  await sql('create table notes (id int)');
  await expect(follow('notes; drop table notes', 'id').poll()).rejects.toThrow('there is no table or view');
  await expect(follow('notes', 'id desc').poll()).rejects.toThrow('notes has no column "id desc". It has: id');
});

test('discovery lists the tables, then proposes a cursor', async () => {
  await sql('create table deploys (id serial primary key, service text, state text, created_at timestamptz)');
  expect((await follow('', '').discover()).tables).toContain('deploys');
  expect((await follow('deploys', '').discover()).proposed_config).toMatchObject({
    cursor_column: 'id',
    time_column: 'created_at',
    labels: [{ name: 'service', primary: true }, { name: 'state' }],
  });
});
