import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { Polled } from '#test/polled';
import { useFolder } from '#test/use-stub';
import { until } from '#test/wait';
import { host } from './host.js';

const root = useFolder();
let folder;
const watch = (config = {}, FIRSTLOOK_ALLOW_PATHS = folder) =>
  new Polled(host, { key: 'db-1', ...config }, { env: { FIRSTLOOK_ALLOW_PATHS } });

function grow(path, kib) {
  fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
  fs.appendFileSync(join(folder, path), randomBytes(kib * 1024));
}

/** A scan rests between runs, and may outlast a poll. */
function next(source, type) {
  return until(type, async () => {
    const events = (await source.poll()).filter((event) => event.type === type && !event.text.includes('no scanned'));
    return events.length > 0 && events;
  });
}

beforeEach(() => void (folder = fs.mkdtempSync(join(root, 'disk'))));

test('the disk is as full as df says', async () => {
  const events = await watch().poll();
  const [, used, free, mountpoint] = /(\d+) +(\d+) +\d+% (.+)\n$/.exec(execFileSync('df', ['-Pk', folder]).toString());
  expect(events.slice(0, 3)).toMatchObject([
    { key: 'db-1', type: 'memory', numbers: { memory_used_pct: expect.any(Number) } },
    { type: 'load', numbers: { load1: expect.any(Number) } },
    {
      type: 'disk',
      labels: { host: 'db-1', mountpoint },
      numbers: { used_pct: expect.closeTo((100 * used) / (+used + +free), -1) },
    },
  ]);
});

test('names the directory and the file that grew, and not what is merely large', async () => {
  grow('lib/big.db', 8192);
  grow('log/app/debug.log', 512);
  const source = watch();
  expect((await next(source, 'directory_sizes'))[0].text).toContain(`${folder}/lib 8 MiB, mostly big.db`);
  grow('log/app/debug.log', 3072);
  expect(await next(source, 'directory_growth')).toMatchObject([
    {
      text: expect.stringMatching(/log\/app grew by 3 MiB in .+ to 3.5 MiB, mostly debug.log$/),
      labels: { directory: `${folder}/log/app` },
    },
  ]);
});

test('many small directories that grow together are named by their parent', async () => {
  grow('lib/big.db', 512);
  const source = watch();
  await next(source, 'directory_sizes');
  for (let n = 0; n < 100; n++) grow(`cache/${n}/blob`, 16);
  expect((await next(source, 'directory_growth')).map(({ labels }) => labels.directory)).toEqual([`${folder}/cache`]);
});

test('a link is not followed, and a file with two names counts once', async () => {
  grow('../elsewhere/huge', 4096);
  grow('data/a', 1024);
  fs.linkSync(join(folder, 'data/a'), join(folder, 'data/b'));
  fs.symlinkSync(join(root, 'elsewhere'), join(folder, 'link'));
  expect((await next(watch(), 'directory_sizes'))[0].text).toMatch(/: \S+\/data 1 MiB, mostly [ab]$/);
  const linked = watch({ paths: [join(folder, 'link')] });
  expect((await linked.poll()).map(({ type }) => type)).toEqual(['memory', 'load']);
  expect(linked.failure.message).toMatch('is not under a folder in FIRSTLOOK_ALLOW_PATHS');
});

test('with no allowed folder, it says how to allow one', async () => {
  const source = watch({}, '');
  await source.poll();
  expect(source.failure.message).toMatch('start Firstlook with FIRSTLOOK_ALLOW_PATHS');
});

test('what a deeper directory accounts for is not counted again in its parent', async () => {
  grow('deep/a', 2048);
  grow('b', 1024);
  const [{ text }] = await next(watch(), 'directory_sizes');
  expect(text).toContain(`: ${folder}/deep 2 MiB, mostly a; the rest of ${folder} 1 MiB, mostly b`);
});
