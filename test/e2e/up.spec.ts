import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { Child } from '#test/child';
import { firstlook, useScratch } from '#test/cli';
import { freshDatabase, queryOnce } from '#test/database';
import { until } from '#test/wait';

const scratch = useScratch();
// Below a folder that only its owner can enter, and far longer than a socket's path may be.
const folder = scratch.path('deep, with spaces and é '.repeat(5), 'x'.repeat(120), 'data');
const pidFile = join(folder, 'postgres/postmaster.pid');

function postmaster() {
  const [pid, , , , sockets] = readFileSync(pidFile, 'utf8').split('\n');
  return { pid: Number(pid), sockets };
}
const sql = (text) => queryOnce(`postgres://firstlook@localhost/postgres?host=${postmaster().sockets}`, text);
const modeOf = (path) => statSync(path).mode & 0o777;

describe('with nothing set', () => {
  let app;
  beforeAll(async () => {
    app = await scratch.up(folder);
    await sql(`create table marker as select 'kept' as value`);
  });

  async function expectSameDataAfterStart() {
    const { token } = app.api;
    app = await scratch.up(folder);
    expect(app.api.token).toBe(token);
    expect(await sql('select value from marker')).toEqual([{ value: 'kept' }]);
  }

  test('the link signs in, and only the owner can read the secrets or reach the database', async () => {
    expect((await app.api.send('GET', '/api/openapi.json')).status).toBe(200);
    expect(['auth_token', 'secret_key', 'instance.sock'].map((name) => modeOf(join(folder, name)))).toEqual([
      0o600, 0o600, 0o600,
    ]);
    expect([modeOf(folder), modeOf(postmaster().sockets)]).toEqual([0o700, 0o700]);
  });

  test('PostgreSQL is durable, knows UTF-8 letters and has no TCP port', async () => {
    const settings = Object.fromEntries((await sql('select * from pg_settings')).map((row) => [row.name, row.setting]));
    expect(settings).toMatchObject({
      fsync: 'on',
      synchronous_commit: 'on',
      full_page_writes: 'on',
      listen_addresses: '',
    });
    expect(await sql(`select lower('ÉÖ'), length('é')`)).toEqual([{ lower: 'éö', length: 1 }]);
  });

  test('a second instance on the folder is refused, and the first goes on', async () => {
    expect(await firstlook(['up', '--port', 0, '--data-dir', folder])).toMatchObject({
      code: 1,
      stderr: `Another Firstlook is using ${folder}; stop it, or choose another --data-dir.\n`,
    });
    expect(await app.api.get('/health')).toMatchObject({ status: 'ok' });
  });

  test('a taken port is named before a database is made', async () => {
    expect(await firstlook(['up', '--port', app.port, '--data-dir', scratch.path('other')])).toMatchObject({
      code: 1,
      stderr: `Port ${app.port} is taken by another program; stop it, or choose another with --port.\n`,
    });
    expect(existsSync(scratch.path('other/postgres'))).toBe(false);
  });

  test('a PostgreSQL that is killed comes back', async () => {
    process.kill(postmaster().pid, 'SIGKILL');
    await until('the database', () => sql('select').catch(() => false));
    await until('health', async () => (await app.api.get('/health')).status === 'ok');
    expect(await sql('select value from marker')).toEqual([{ value: 'kept' }]);
  });

  test('it recovers from SIGKILL while its PostgreSQL still runs', async () => {
    const orphan = postmaster();
    await app.child.stop('SIGKILL');
    await expectSameDataAfterStart();
    expect(existsSync(orphan.sockets)).toBe(false);
  });

  test('after a power cut, a program that has the old process id is left alone', async () => {
    await app.child.stop('SIGKILL');
    process.kill(postmaster().pid, 'SIGKILL');
    const bystander = new Child('sleep', [300]);
    try {
      writeFileSync(pidFile, readFileSync(pidFile, 'utf8').replace(/^\d+/, String(bystander.process.pid)));
      await expectSameDataAfterStart();
      expect(bystander.running).toBe(true);
    } finally {
      await bystander.stop();
    }
  });

  test('SIGTERM stops everything cleanly', async () => {
    const { sockets } = postmaster();
    await app.child.stop();
    expect(app.child.process.exitCode).toBe(0);
    expect([pidFile, sockets, join(folder, 'instance.sock')].filter((path) => existsSync(path))).toEqual([]);
  });

  test('a wrong secret key is named, and PostgreSQL is stopped again', async () => {
    const env = { FIRSTLOOK_SECRET_KEY: 'not-the-key-of-this-folder' };
    const { code, stderr } = await firstlook(['up', '--port', 0, '--data-dir', folder], { env });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^FIRSTLOOK_SECRET_KEY is not the key[^\n]*\n$/);
    expect(existsSync(pidFile)).toBe(false);
  });
});

test('a folder that cannot be written is named', async () => {
  writeFileSync(scratch.path('file'), '');
  expect(await firstlook(['up', '--port', 0, '--data-dir', scratch.path('file/data')])).toMatchObject({
    code: 1,
    stderr: `Cannot write to the data folder ${scratch.path('file/data')} (not a directory); choose another with --data-dir.\n`,
  });
});

test('data of another major version is named', async () => {
  mkdirSync(scratch.path('old/postgres'), { recursive: true });
  writeFileSync(scratch.path('old/postgres/PG_VERSION'), '13\n');
  const { code, stderr } = await firstlook(['up', '--port', 0, '--data-dir', scratch.path('old')]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^The data in .* is for PostgreSQL 13, and Firstlook runs 15 to 18[^\n]*\n$/);
});

test('serve names every setting that it lacks', async () => {
  expect(await firstlook(['serve', 'api'], { env: { DATABASE_URL: process.env.TEST_DATABASE_URL } })).toMatchObject({
    code: 1,
    stderr: 'Set FIRSTLOOK_AUTH_TOKEN and FIRSTLOOK_SECRET_KEY to serve api.\n',
  });
});

test('a database that cannot be opened is named, without its password', async () => {
  const url = new URL(process.env.TEST_DATABASE_URL);
  url.pathname = '/missing';
  url.password ||= 'hunter2';
  expect(
    await firstlook(['up', '--port', 0, '--data-dir', scratch.path('outside')], { env: { DATABASE_URL: url.href } }),
  ).toMatchObject({
    code: 1,
    stderr: 'Cannot open the database (database "missing" does not exist); check DATABASE_URL.\n',
  });
});

test('serve runs one service alone, and on SIGTERM answers the request that it has begun', async () => {
  const database = await freshDatabase();
  const env = {
    DATABASE_URL: database.url,
    FIRSTLOOK_AUTH_TOKEN: 'token',
    FIRSTLOOK_SECRET_KEY: 'a-secret-key-for-tests',
  };
  const { child, url } = await scratch.start(['serve', 'api'], env);
  const headers = { authorization: 'Bearer token' };
  expect((await fetch(`${url}/v1/logs`, { method: 'POST', headers, body: '{}' })).status).toBe(404);

  const request = http.request(`${url}/api/catalog/import`, {
    method: 'POST',
    headers: { ...headers, expect: '100-continue' },
  });
  await once(request, 'continue');
  child.process.kill('SIGTERM');
  await child.until('the signal', () => child.output.includes('Stopping'));
  request.end(JSON.stringify({ yaml: 'sources: [{name: logs, connector: webhook}]' }));
  const [response] = await once(request, 'response');
  expect(JSON.parse(await text(response))).toMatchObject({ ok: true, sources: 1 });
  expect(await child.exited).toEqual([0, null]);
  await database.drop();
});
