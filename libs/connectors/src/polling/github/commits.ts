import { cutText } from '#libs/contracts';
import { OutboundError } from '#libs/platform';
import type { Draft } from '../../core/index.js';
import type { PollPage } from '../poll-connector.js';
import type { RepoApi } from './api.js';
import { type Account, firstLine, githubDraft } from './events.js';

interface Commit {
  sha: string;
  author?: Account | null;
  parents?: { sha: string }[];
  commit: { message: string; author?: { name: string; date: string }; committer?: { date: string } };
  files?: { filename: string; status: string; additions: number; deletions: number; patch?: string }[];
  files_truncated?: boolean;
}

export interface CommitCursor {
  branch: string;
  etag?: string;
  /** The newest commits that are stored, with their times, newest first. */
  known: [sha: string, time: string][];
}

const REMEMBERED = 200;
const COMMITS_WITH_FILES = 50;
const FILES = 20;
const PATCH_LENGTH = 4000;

/** When it reached the branch, which for a rebased or squashed commit is long after it was written. */
function timeOf({ commit }: Commit): string {
  return commit.committer?.date ?? commit.author?.date ?? '';
}

/**
 * GitHub lists commits by date, so a merge brings in some that come after those already stored. The list is read
 * until every new commit's parents are accounted for.
 */
async function unknownCommits(listed: AsyncIterable<Commit>, known: CommitCursor['known']): Promise<Commit[]> {
  const old = new Set(known.map(([sha]) => sha));
  const oldest = known.map(([, time]) => time).sort()[0] ?? '';
  const wanted = new Set<string>();
  const fresh: Commit[] = [];
  let reachedOld = false;
  for await (const commit of listed) {
    const parents = commit.parents?.map(({ sha }) => sha) ?? [];
    const isWanted = wanted.delete(commit.sha);
    if (old.has(commit.sha)) {
      reachedOld = true;
      for (const parent of parents) wanted.delete(parent);
      for (const parent of parents) old.add(parent);
    } else if (!reachedOld && fresh.length >= REMEMBERED && timeOf(commit) < oldest) {
      // A forced push has replaced everything that is remembered.
      break;
    } else if (!reachedOld || isWanted) {
      fresh.push(commit);
      for (const parent of parents) if (!old.has(parent)) wanted.add(parent);
    }
    if (reachedOld && wanted.size === 0) break;
  }
  return fresh;
}

async function newest(listed: AsyncIterable<Commit>, limit: number): Promise<Commit[]> {
  const commits: Commit[] = [];
  for await (const commit of listed) if (commits.push(commit) >= limit) break;
  return commits;
}

/** A commit is stored with or without its files. Answers the failure that asks for a wait, if one does. */
async function addFiles(api: RepoApi, commits: Commit[]): Promise<unknown> {
  for (const commit of commits.slice(0, COMMITS_WITH_FILES)) {
    try {
      const { files = [] } = await api.get<Commit>(`/commits/${commit.sha}`);
      commit.files_truncated = files.length > FILES || files.some(({ patch = '' }) => patch.length > PATCH_LENGTH);
      commit.files = files.slice(0, FILES).map(({ filename, status, additions, deletions, patch = '' }) => ({
        ...{ filename, status, additions, deletions },
        patch: cutText(patch, PATCH_LENGTH),
      }));
    } catch (error) {
      if (error instanceof OutboundError && error.transient) return error;
    }
  }
  return undefined;
}

function commitDraft(repo: string, branch: string, commit: Commit): Draft {
  const author = commit.author?.login ?? commit.commit.author?.name ?? 'unknown';
  const text = `${commit.sha.slice(0, 7)} ${author}: ${firstLine(commit.commit.message)}`;
  const labels = { branch, author, sha: commit.sha };
  const draft = githubDraft(repo, { type: 'commit', text, labels, time: timeOf(commit) }, commit);
  return { ...draft, dedupeId: commit.sha, fields: { ...draft.fields, author_name: commit.commit.author?.name } };
}

export async function pollCommits(
  api: RepoApi,
  settings: { branch?: string; limit: number; files: boolean },
  before: CommitCursor | undefined,
): Promise<PollPage<CommitCursor>> {
  const branch = settings.branch ?? before?.branch ?? (await api.get<{ default_branch: string }>('')).default_branch;
  const { etag, members } = await api.list<Commit>('/commits', { sha: branch, per_page: 100 }, before?.etag);
  const commits = await (before ? unknownCommits(members, before.known) : newest(members, settings.limit));
  const failure = settings.files && api.signedIn ? await addFiles(api, commits) : undefined;
  const added = commits.map((commit): [string, string] => [commit.sha, timeOf(commit)]);
  return {
    drafts: commits.map((commit) => commitDraft(api.repo, branch, commit)).reverse(),
    cursor: { branch, etag, known: [...added, ...(before?.known ?? [])].slice(0, REMEMBERED) },
    failure,
  };
}
