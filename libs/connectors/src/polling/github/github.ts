import { z } from 'zod';
import { httpUrlSchema, labelValueSchema, secret } from '#libs/contracts';
import type { Discovery, PollConnector, PollContext, PollPage } from '../poll-connector.js';
import { proposeLabels } from '../shared/entity.js';
import { parseGiven } from '../shared/settings.js';
import { RepoApi, repoName } from './api.js';
import { type CommitCursor, pollCommits } from './commits.js';
import { pollPullRequests, type PullCursor, startOfPulls } from './pull-requests.js';

const repoSchema = z.object({
  repo: z
    .string()
    .refine(repoName, 'must be owner/name, or the URL of a repository')
    .describe('owner/name, or its URL.'),
  credential: z.string().optional().describe('The name of a stored GitHub credential.'),
  token: secret(z.string()).optional().describe('A token for this source alone, in place of a credential.'),
  api_url: httpUrlSchema.optional().describe('For GitHub Enterprise Server.'),
});

const config = z.strictObject({
  ...repoSchema.shape,
  branch: labelValueSchema.optional().describe("Default: the repository's default branch."),
  limit: z.int().min(1).max(1000).default(20).describe('How many commits the first poll takes. Later polls take all.'),
  files: z.boolean().default(true).describe("With a token, adds each commit's changed files to its payload."),
  prs: z.boolean().default(true).describe('Also records pull requests that are opened, merged or closed.'),
});
type Config = z.infer<typeof config>;

interface Cursor {
  commits?: CommitCursor;
  pulls?: PullCursor;
}

async function poll(settings: Config, before: Cursor = {}, context: PollContext): Promise<PollPage<Cursor>> {
  const pulls = settings.prs ? (before.pulls ?? startOfPulls()) : undefined;
  const api = await RepoApi.open(settings, context);
  const commits = await pollCommits(api, settings, before.commits);
  const page = { ...commits, cursor: { commits: commits.cursor, pulls } };
  if (!pulls || page.failure) return page;
  try {
    const { drafts, cursor } = await pollPullRequests(api, pulls);
    return { drafts: [...page.drafts, ...drafts], cursor: { ...page.cursor, pulls: cursor } };
  } catch (error) {
    return { ...page, failure: new Error('its pull requests could not be listed', { cause: error }) };
  }
}

async function discover(given: object, context: PollContext): Promise<Discovery> {
  const settings = parseGiven(repoSchema, given);
  const api = await RepoApi.open(settings, context);
  const { drafts, cursor } = await pollCommits(api, { limit: 10, files: false }, undefined);
  const { credential, api_url } = settings;
  return {
    summary: `${api.repo}, whose default branch is ${cursor!.branch}`,
    recent_authors: [...new Set(drafts.map(({ labels }) => labels!.author))].sort(),
    proposed_config: { repo: api.repo, branch: cursor!.branch, credential, api_url, labels: proposeLabels([], 'repo') },
  };
}

export const github: PollConnector<Config, Cursor> = {
  name: 'github',
  mode: 'poll',
  description: "A repository's commits and pull requests, so that an investigation knows what changed.",
  interval: '1m',
  config,
  target: ({ api_url, repo, branch }) => [api_url, repoName(repo), branch],
  poll,
  discover,
};
