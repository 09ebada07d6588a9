import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { firstlook, useScratch } from '#test/cli';
import { conclude, startModel } from '#test/scripted-model';

const scratch = useScratch();

async function playDemo(env) {
  const { child } = await scratch.start(['up', '--demo', '--data-dir', scratch.path('mine')], env);
  await child.until('the sign-in link', () => child.output.includes('/?token='));
  const { stdout } = await firstlook(['findings', '--json', '--data-dir', scratch.path('mine')]);
  await child.stop();
  const findings = JSON.parse(stdout).items.toSorted((a, b) => a.key.localeCompare(b.key));
  expect(findings.map((finding) => finding.key)).toEqual(['checkout', 'db-1', 'nightly-backup']);
  for (const { headline } of findings) expect(child.output).toContain(headline);
  return findings;
}

test('with no key, rules find the cause of each incident, away from the data and the database of the user', async () => {
  const [checkout, disk, job] = await playDemo({ DATABASE_URL: 'postgres://127.0.0.1:1/mine' });
  expect(`${checkout.headline} ${checkout.next_step}`).toMatch(/payments/);
  expect(checkout.note).toContain('v2.41.0');
  expect(disk.note).toContain('the token for bucket wal-archive has expired');
  expect(disk.note).toContain('renewing the archive credentials');
  expect(job.note).toContain('/etc/cron.d/backup.cron');
  expect(existsSync(scratch.path('mine'))).toBe(false);
});

test('with a key, it starts afresh and the model does the work', async () => {
  const model = await startModel(() => conclude({ headline: 'Said by the model' }));
  const findings = await playDemo(model.env);
  expect(new Set(findings.map((finding) => finding.headline))).toEqual(new Set(['Said by the model']));
  await model.stop();
});

test('it refuses a folder that it did not make', async () => {
  mkdirSync(scratch.path('other-demo'));
  writeFileSync(scratch.path('other-demo', 'auth_token'), 'precious');
  const { code, stderr } = await firstlook(['up', '--demo', '--data-dir', scratch.path('other')]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("holds data that is not the demo's")]);
});
