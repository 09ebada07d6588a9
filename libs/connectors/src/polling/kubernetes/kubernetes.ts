import { z } from 'zod';
import { plural } from '#libs/contracts';
import type { Draft } from '../../core/index.js';
import type { Discovery, PollConnector, PollContext, PollPage } from '../poll-connector.js';
import { parseGiven } from '../shared/settings.js';
import { type Changes, Cluster, clusterSchema, type Resource } from './api.js';
import { type ClusterEvent, eventDraft } from './cluster-events.js';
import { followRollout, type Rollout, rolloutOf, type Workload } from './rollouts.js';

const config = z.strictObject({
  ...clusterSchema.shape,
  namespaces: z
    .array(z.string().regex(/^[a-z\d-]{1,63}$/, 'must be the name of a namespace'))
    .max(50)
    .optional()
    .describe('Default: all of them.'),
});
type Config = z.infer<typeof config>;

/** By the API path that is watched. `rollouts` is by `namespace/name`. */
type Cursor = Record<string, { version: string; rollouts: Record<string, Rollout> }>;

/** Events come last, so that they can be put under a workload that appears in the same poll. */
const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Event'];

function pathOf(kind: string, namespace?: string): string {
  return `${kind === 'Event' ? '/api/v1' : '/apis/apps/v1'}${namespace ? `/namespaces/${namespace}` : ''}/${kind.toLowerCase()}s`;
}

function idOf({ metadata }: Resource): string {
  return `${metadata.namespace}/${metadata.name}`;
}

/** What exists when a source starts is taken as it is, with no event. */
function followWorkloads(
  kind: string,
  changes: Changes<Workload>,
  before?: Record<string, Rollout>,
): [Record<string, Rollout>, Draft[]] {
  const rollouts = changes.relisted ? {} : { ...before };
  const drafts = changes.changed.flatMap((workload) => {
    const id = idOf(workload);
    const followed = followRollout(kind, workload, before ? (rollouts[id] ?? before[id]) : rolloutOf(workload));
    rollouts[id] = followed.rollout;
    return followed.drafts;
  });
  const latest = new Map(changes.changed.map((workload) => [idOf(workload), workload.metadata.uid]));
  for (const gone of changes.deleted)
    if ((latest.get(idOf(gone)) ?? gone.metadata.uid) === gone.metadata.uid) delete rollouts[idOf(gone)];
  return [rollouts, drafts];
}

async function poll(settings: Config, before: Cursor = {}, context: PollContext): Promise<PollPage<Cursor>> {
  const cluster = await Cluster.open(settings, context);
  const namespaces = settings.namespaces?.length ? settings.namespaces : [undefined];
  const watches = KINDS.flatMap((kind) => namespaces.map((namespace) => ({ kind, path: pathOf(kind, namespace) })));
  const answers = await Promise.allSettled(watches.map(({ path }) => cluster.changes(path, before[path]?.version)));
  const cursor: Cursor = {};
  const page: PollPage<Cursor> = { drafts: [], cursor };
  const isKnown = (id: string): boolean => Object.values(cursor).some(({ rollouts }) => id in rollouts);
  for (const [index, { kind, path }] of watches.entries()) {
    const answer = answers[index]!;
    if (answer.status === 'rejected') {
      page.failure ??= answer.reason;
      if (before[path]) cursor[path] = before[path];
      continue;
    }
    const [rollouts, drafts] =
      kind === 'Event'
        ? [{}, answer.value.changed.map((event) => eventDraft(event as ClusterEvent, isKnown))]
        : followWorkloads(kind, answer.value as Changes<Workload>, before[path]?.rollouts);
    cursor[path] = { version: answer.value.version, rollouts };
    page.drafts = page.drafts.concat(drafts);
    page.more ||= answer.value.more;
  }
  return page;
}

async function discover(given: object, context: PollContext): Promise<Discovery> {
  const { url, ca, token } = parseGiven(clusterSchema, given);
  const { changed } = await (await Cluster.open({ url, ca, token }, context)).list(pathOf('Deployment'));
  const namespaces = [...new Set(changed.map(({ metadata }) => metadata.namespace))];
  const summary = `${plural(changed.length, 'deployment')} in ${plural(namespaces.length, 'namespace')}`;
  return { summary, namespaces, proposed_config: { url, ca } };
}

export const kubernetes: PollConnector<Config, Cursor> = {
  name: 'kubernetes',
  mode: 'poll',
  description: "A cluster's events and rollouts, each under its workload.",
  interval: '10s',
  config,
  target: ({ url }) => [url],
  poll,
  discover,
};
