import { agentsWokenBy, type Catalog, DEFAULT_PROJECT, type SourceStatus, type Trigger } from '#libs/contracts';
import { formatTime } from '#libs/evidence';
import type { Reading } from './decision/reading.js';
import type { Rule } from './rule.js';

/** The watch that holds the state of every stale source. No trigger's can have this name. */
export const STALE_WATCH = 'stale-sources';
/** The `trigger` of a stale source's firing, where no trigger watches that source. */
const NO_TRIGGER = 'stale_source';

/** A stale source fires once, through the trigger on it that reaches the most people. */
export function staleRuleOf(catalog: Catalog, source: string): Rule {
  const reach = ({ name, notify }: Trigger): number =>
    2 * notify.length + Math.sign(agentsWokenBy(catalog, name).length);
  const [trigger] = [...catalog.triggers.values()]
    .filter(({ sources, paused }) => !paused && sources.includes(source))
    .sort((a, b) => reach(b) - reach(a));
  return {
    watch: STALE_WATCH,
    trigger: trigger?.name ?? NO_TRIGGER,
    project: trigger?.project ?? catalog.sources.get(source)?.projects[0] ?? DEFAULT_PROJECT,
    kind: 'stale_source',
    input: { sources: [], filters: [], groupBy: [], per: [] },
    keyLabel: 'source',
    cooldownMs: 0,
    forMs: 0,
    silenceMs: 0,
  };
}

/** Trouble of another kind, or trouble that has yet to last, is no recovery. */
export function readSource(name: string, { state, stale, since, error }: SourceStatus): Reading {
  if (state === 'ok' || state === 'paused')
    return { holds: false, value: null, why: `The source ${name} is now ${state}.` };
  const why = `The source ${name} has been ${state} since ${formatTime(since ?? new Date())}: ${error}`;
  return { holds: stale || null, value: null, why: `${why.replace(/\.$/, '')}. What it would have shown is unknown.` };
}
