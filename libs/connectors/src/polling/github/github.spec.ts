import { hash } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { Polled } from '#test/polled';
import { useStub } from '#test/use-stub';
import { secondsAgo } from '#test/wait';
import { repoName } from './api.js';
import { github } from './github.js';

let [commits, pulls] = [[], []];

/** Paging by Link header and conditional requests, as GitHub's REST reference gives them. */
function listing(all, { path, query, headers }) {
  const [size, page] = [Math.min(100, query.get('per_page')), Number(query.get('page') ?? 1)];
  const body = all.slice((page - 1) * size, page * size);
  const etag = `"${hash('sha1', JSON.stringify(body))}"`;
  if (headers['if-none-match'] === etag) return { status: 304 };
  query.set('page', page + 1);
  return {
    body,
    headers: { etag, ...(all.length > page * size && { link: `<${server.url}${path}?${query}>; rel="next"` }) },
  };
}

function answer(request) {
  const path = request.path.replace('/repos/acme/shop', '');
  const newestFirst = (all, time) => all.toSorted((a, b) => time(b).localeCompare(time(a)));
  if (path === '') return { body: { default_branch: 'trunk' } };
  if (path === '/commits')
    return listing(
      newestFirst(commits, ({ commit }) => commit.committer.date),
      request,
    );
  if (path === '/pulls')
    return listing(
      newestFirst(pulls, ({ updated_at }) => updated_at),
      request,
    );
  if (path.startsWith('/commits/')) return { body: { files: [{ filename: 'pool.ts', patch: 'x'.repeat(5000) }] } };
  return { status: 404, body: { message: 'Not Found' } };
}

const server = useStub();
const follow = (config = {}, more = {}) =>
  new Polled(github, { repo: 'acme/shop', api_url: server.url, ...config }, more);
const subjects = async (source) => (await source.texts()).map((text) => text.split(': ')[1]);

function commit(message, age, parents = commits.slice(-1)) {
  const made = {
    sha: hash('sha1', message),
    author: { login: 'octocat' },
    parents: parents.map(({ sha }) => ({ sha })),
    commit: { message: `${message}\n\nThe body.`, committer: { date: secondsAgo(age) } },
  };
  commits.push(made);
  return made;
}

beforeEach(() => void ([commits, pulls, server.answer] = [[], [], answer]));

test('the first poll takes `limit` commits, and later ones every new commit', async () => {
  for (let n = 0; n < 5; n++) commit(`old ${n}`, 9000 - n);
  const source = follow({ limit: 2 });
  const [, last] = await source.poll();
  expect(last).toMatchObject({
    key: 'acme/shop',
    type: 'commit',
    text: `${commits[4].sha.slice(0, 7)} octocat: old 4`,
    labels: { repo: 'acme/shop', branch: 'trunk', author: 'octocat', sha: commits[4].sha },
  });
  for (let n = 0; n < 250; n++) commit(`new ${n}`, 8000 - n);
  expect(await subjects(source)).toEqual(Array.from({ length: 250 }, (_, n) => `new ${n}`));
  expect(await source.poll()).toEqual([]);
  expect(server.requests.at(-2).headers).toHaveProperty('if-none-match');
});

test('a merge brings in commits that are older than the last one stored', async () => {
  const base = [commit('first', 9000), commit('base', 8000)][1];
  const main = [commit('main 1', 5000), commit('main 2', 4000)][1];
  const source = follow({ limit: 1 });
  await source.poll();
  commit('merge', 10, [main, commit('feature', 6000, [base])]);
  expect(await subjects(source)).toEqual(['feature', 'merge']);
});

test('a forced push gives the rewritten commits alone', async () => {
  commit('base', 9000);
  commit('draft', 8000);
  const source = follow();
  await source.poll();
  commits.pop();
  commit('amended', 10);
  expect(await subjects(source)).toEqual(['amended']);
});

test('pull requests are recorded as they open and merge, with no backfill', async () => {
  const pull = (number, age) => ({
    ...{ number, title: 'Shrink the pool', user: { login: 'octocat' }, base: { ref: 'trunk' } },
    ...{ created_at: secondsAgo(age), updated_at: secondsAgo(age) },
  });
  pulls.push(pull(1, 60));
  const source = follow();
  expect(await source.poll()).toEqual([]);
  for (let number = 2; number < 62; number++) pulls.push(pull(number, 0));
  expect(await source.poll()).toHaveLength(60);
  Object.assign(pulls[0], { merged_at: secondsAgo(-1), closed_at: secondsAgo(-1), updated_at: secondsAgo(-1) });
  expect(await source.poll()).toMatchObject([
    {
      key: 'acme/shop#1',
      type: 'pull_request',
      text: 'PR #1 merged into trunk: Shrink the pool',
      labels: { action: 'merged' },
    },
  ]);
});

test('a stored credential signs in, and adds the changed files', async () => {
  commit('change', 10);
  const credentials = { work: { token: 'stored-token' } };
  const [{ payload }] = await follow({ credential: 'work' }, { credentials }).poll();
  expect(JSON.parse(payload)).toMatchObject({ files: [{ filename: 'pool.ts' }], files_truncated: true });
  expect(server.requests[0].headers.authorization).toBe('Bearer stored-token');
  await expect(follow({ credential: 'gone' }).poll()).rejects.toThrow('no stored GitHub credential "gone"');
});

test('a spent rate limit asks for a wait until it resets', async () => {
  const reset = Math.round(Date.now() / 1000) + 900;
  server.answer = () => ({ status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset } });
  await expect(follow().poll()).rejects.toMatchObject({ retryAfterMs: expect.closeTo(900_000, -5) });
});

test('a missing repository is explained, and discovery finds the branch', async () => {
  await expect(follow({ repo: 'acme/private' }).poll()).rejects.toThrow('a private one needs a token');
  expect((await follow({ token: 'hush' }).discover()).proposed_config).toMatchObject({ branch: 'trunk' });
});

test('a repository is read from what people paste', () => {
  const pasted = [
    'acme/shop.js',
    'https://github.com/acme/shop.js/pull/1',
    'git@github.com:acme/shop.js.git',
    'github.com/acme/shop.js/',
  ];
  expect(pasted.map(repoName)).toEqual(Array(4).fill('acme/shop.js'));
  expect(['shop', 'acme/..', 'acme/a b'].filter(repoName)).toEqual([]);
});
