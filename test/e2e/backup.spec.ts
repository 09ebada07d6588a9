import { createHmac } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { firstlook, useScratch } from '#test/cli';
import { freshDatabase, queryOnce } from '#test/database';

const scratch = useScratch();
const file = scratch.path('monday.backup');
const SECRET = 'signing-secret-0123456789';
let original;

beforeAll(async () => {
  original = await scratch.up(scratch.path('original'));
  await original.api.apply({
    sources: [
      {
        name: 'logs',
        connector: 'webhook',
        config: { labels: [{ name: 'service', field: 'service', primary: true }] },
      },
      { name: 'deploys', connector: 'webhook', config: { signature_scheme: 'hmac_sha256', signing_secret: SECRET } },
    ],
  });
  await original.api.ingest('logs', [{ service: 'checkout', message: 'disk is full' }]);
  expect(await firstlook(['backup', file, '--data-dir', scratch.path('original')])).toMatchObject({ code: 0 });
  await original.child.stop();
});

async function expectEverythingBack(api) {
  expect((await api.post('/read', { selector: { service: 'checkout' } })).payload).toContain('disk is full');
  await api.ingest('logs', [{ service: 'checkout', message: 'and again' }]);
  const body = '{"message": "v2 is out"}';
  const signedWith = (secret) =>
    api.as(null).send('POST', '/ingest/deploys', body, {
      'x-signature': createHmac('sha256', secret).update(body).digest('hex'),
    });
  expect([(await signedWith(SECRET)).status, (await signedWith('another')).status]).toEqual([202, 401]);
}

test('a backup of a running instance restores its events, its token and its secrets', async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await firstlook(['restore', file, '--data-dir', scratch.path('copy')])).toMatchObject({ code: 0 });
  const copy = await scratch.up(scratch.path('copy'));
  expect(copy.api.token).toBe(original.api.token);
  await expectEverythingBack(copy.api);
  await copy.child.stop();
});

test('a backup of a stopped instance restores into an outside database, and a cut one restores nothing', async () => {
  const [stopped, cut, folder] = ['stopped.backup', 'cut.backup', 'outside'].map((name) => scratch.path(name));
  const { stdout } = await firstlook(['backup', stopped, '--data-dir', scratch.path('original'), '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ file: stopped, includes_secret_key: true });
  writeFileSync(cut, readFileSync(stopped).subarray(0, -200));
  const database = await freshDatabase();
  const env = { DATABASE_URL: database.url };

  expect(await firstlook(['restore', cut, '--data-dir', folder], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Nothing was restored'),
  });
  expect(await queryOnce(database.url, `select from pg_tables where schemaname = 'public'`)).toEqual([]);

  expect(await firstlook(['restore', stopped, '--data-dir', folder], { env })).toMatchObject({ code: 0 });
  const { child, api } = await scratch.up(folder, env);
  await expectEverythingBack(api);
  await child.stop();
  await database.drop();
});

test('nothing is overwritten, and other files are not taken for backups', async () => {
  const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
  const folder = ['--data-dir', scratch.path('original')];
  expect(await firstlook(['restore', file, ...folder])).toMatchObject(refusal('already holds data'));
  expect(await firstlook(['backup', file, ...folder])).toMatchObject(refusal('already exists'));
  expect(await firstlook(['restore', scratch.path('original/auth_token'), ...folder])).toMatchObject(
    refusal('was not written by'),
  );
  expect(await firstlook(['backup', scratch.path('new'), '--data-dir', scratch.path('typo')])).toMatchObject(
    refusal('no database in'),
  );
});
