import {
  type Brief,
  type BriefEvent,
  cutText,
  formatDuration,
  HOUR,
  MAX_HEADLINE,
  MINUTE,
  type Pattern,
} from '#libs/contracts';
import { describeMove } from '../numbers/moves.js';
import { gravityOf, speaksOfTrouble } from '../patterns/severity.js';
import { isLive, nounOf } from '../read/changes.js';
import { formatAgo, formatCount } from '../text/format.js';
import { quote, quoteName } from '../text/quote.js';
import { around } from './around.js';

/** One way to explain a brief. */
export interface Lead {
  headline: string;
  cause: string;
  step: string;
  ids: number[];
  since?: Date;
  change?: BriefEvent;
}

type Rule = (brief: Brief, name: string) => Lead | undefined;

/** A change explains trouble that begins within this time of it. */
const AFTERMATH = 2 * HOUR;
/** A step leaves the rest of its field to what helped before, and to the runbook. */
const STEP = 150;
const ABOUT_SPACE = /disk|filesystem|volume|space|mountpoint|used_pct|free_bytes/i;

/** The most specific explanation that the brief supports. */
export function leadOf(brief: Brief, key: string): Lead | undefined {
  const rules = new Map<Brief['woken_by'], Rule[]>([
    ['absence', [silence]],
    ['missed', [silence]],
    ['stale_source', [brokenFeed]],
    ['schedule', [topSuspect]],
  ]).get(brief.woken_by) ?? [directory, upstream, change, line, stopped, number, alert];
  return rules.flatMap((rule) => rule(brief, quoteName(key)) ?? [])[0];
}

/** New or surging lines that speak of trouble. Of the gravest, the earliest: what follows is more often its effect. */
export function troubleOf({ patterns }: Brief): Pattern[] {
  const rank = (pattern: Pattern): number => Math.min(2, gravityOf(pattern));
  return patterns
    .filter(
      (pattern) => ['new', 'surging'].includes(pattern.change) && pattern.kind === 'log' && gravityOf(pattern) > 0,
    )
    .sort((a, b) => rank(b) - rank(a) || a.first_at.getTime() - b.first_at.getTime());
}

export function stoppedOf({ patterns }: Brief): Pattern[] {
  return patterns.filter(({ change, before }) => change === 'gone' && before >= 3);
}

function directory({ growth: [most], why, alerts }: Brief, name: string): Lead | undefined {
  if (!most || ![why ?? '', ...alerts.map(({ text }) => text)].some((text) => ABOUT_SPACE.test(text))) return undefined;
  return {
    headline: around(most.text, MAX_HEADLINE, (what) => `${name} is filling up: ${what}`),
    cause: `What grew most is ${quoteName(most.directory)}: ${quote(most.text)} (#${most.id}).`,
    step: around(most.directory, STEP, (where) => `Free space in ${where}, and find what writes there.`),
    ids: [most.id],
  };
}

function upstream({ suspects }: Brief, name: string): Lead | undefined {
  const suspect = suspects.find((candidate) => candidate.upstream);
  if (!suspect) return undefined;
  const { value, reasons, evidence: ids, change } = suspect;
  const origin = quoteName(value);
  const headline = `${name} is in trouble because of ${origin}`;
  const cause = [`The origin is likely ${origin}.`, ...reasons].join('\n- ');
  if (!change) return { headline, cause, ids, step: `Look at ${origin} first: ${name} depends on it.` };
  const step = around(change.text, STEP, (what) => `Roll back the ${nounOf(change)} of ${origin}, ${what}.`);
  return { headline: `${headline}, after its ${nounOf(change)}`, cause, ids, step, change };
}

function change(brief: Brief, name: string): Lead | undefined {
  const [pattern] = troubleOf(brief);
  const since = pattern?.change === 'new' ? pattern.first_at : (brief.numbers[0]?.since ?? brief.alerts[0]?.at);
  const delayOf = ({ at }: BriefEvent): number => (since ?? brief.until).getTime() - at.getTime();
  const [found] = brief.changes
    .filter((event) => delayOf(event) > -MINUTE && delayOf(event) < AFTERMATH)
    .sort((a, b) => Number(isLive(b)) - Number(isLive(a)) || delayOf(a) - delayOf(b));
  if (!found) return undefined;
  const noun = nounOf(found);
  const symptom = pattern ? `: ${quote(pattern.example.text, 200)} (#${pattern.example.id})` : '';
  return {
    headline: around(found.text, MAX_HEADLINE, (what) => `${name} went wrong after a ${noun}: ${what}`),
    cause: `The ${noun} ${quote(found.text, 200)} (#${found.id}) came ${formatDuration(Math.max(0, delayOf(found)))} before the trouble began${symptom}.`,
    step: around(found.text, STEP, (what) => `Review the ${noun} ${what}, and roll it back if it explains this.`),
    ids: [found.id, ...(pattern ? [pattern.example.id] : [])],
    since,
    change: found,
  };
}

function line(brief: Brief, name: string): Lead | undefined {
  const [pattern] = troubleOf(brief);
  if (!pattern) return undefined;
  const { example, now, before, first_at } = pattern;
  const history =
    before === 0
      ? `first came ${formatAgo(first_at, brief.until)}`
      : `rose from ×${formatCount(before)} to ×${formatCount(now)}`;
  return {
    headline: around(example.text, MAX_HEADLINE, (what) => `${name} logs ${what}`),
    cause: `The line ${quote(example.text)} (#${example.id}) ${history}.`,
    step: around(example.text, STEP, (what) => `Start from ${what}.`),
    ids: [example.id],
    since: first_at,
  };
}

function stopped(brief: Brief, name: string): Lead | undefined {
  const [pattern] = stoppedOf(brief);
  if (!pattern) return undefined;
  const { example, before, last_at } = pattern;
  return {
    headline: around(example.text, MAX_HEADLINE, (what) => `${name} stopped logging ${what}`),
    cause: `The line ${quote(example.text)} (#${example.id}) came ×${formatCount(before)} in the window before, and last ${formatAgo(last_at, brief.until)}.`,
    step: around(example.text, STEP, (what) => `Check whatever used to log ${what}.`),
    ids: [example.id],
    since: last_at,
  };
}

function number({ numbers: [moved], until }: Brief, name: string): Lead | undefined {
  if (!moved) return undefined;
  const began = formatAgo(moved.since, until);
  return {
    headline: `${name}: ${describeMove({ ...moved, name: moved.name ?? 'figure' })}`,
    cause: `No line or change explains why ${describeMove(moved)} (#${moved.example.id}), from ${began}.`,
    step: `Find out what began on ${name} ${began}.`,
    ids: [moved.example.id],
    since: moved.since,
  };
}

function alert({ alerts: [firing] }: Brief, name: string): Lead | undefined {
  if (!firing) return undefined;
  return {
    headline: around(firing.text.replace(/^FIRING: /, ''), MAX_HEADLINE, (what) => `${name} has the alert ${what}`),
    cause: `Nothing but the alert (#${firing.id}) stands out.`,
    step: `Look at ${name} directly: its events do not explain the alert.`,
    ids: [firing.id],
    since: firing.at,
  };
}

/** For a job that stopped: its last words if they were of trouble, else a change since it last ran. */
function silence({ latest, changes, until }: Brief, name: string): Lead {
  const step = 'Check that its scheduler and host are up, then run it by hand.';
  const events = latest.filter(({ id }) => !changes.some((event) => event.id === id));
  const [last] = events;
  if (!last) return { headline: `${name} has never reported`, cause: 'No event of it is stored.', step, ids: [] };
  const success = events.findIndex(({ type }) => type === 'heartbeat');
  const afterwards = events.slice(0, success < 0 ? 3 : success);
  const failure =
    afterwards.find(({ text }) => speaksOfTrouble(text)) ?? afterwards.find(({ type }) => type === 'heartbeat_failed');
  const change = changes.find(({ at }) => at > (events[success] ?? last).at);
  const words = failure ?? last;
  const causes = [
    `Its last ${failure ? 'sign of trouble' : 'event'}, ${formatAgo(words.at, until)}, was ${quote(words.text)} (#${words.id}).`,
    ...(change ? [`After its last run came the ${nounOf(change)} ${quote(change.text, 200)} (#${change.id}).`] : []),
  ];
  const lead = { cause: causes.join(' '), ids: [words.id, ...(change ? [change.id] : [])], since: last.at, change };
  if (failure) {
    const headline = around(failure.text, MAX_HEADLINE, (what) => `${name} is failing: ${what}`);
    return { ...lead, headline, step: around(failure.text, STEP, (what) => `Fix ${what}, then run it by hand.`) };
  }
  if (!change) return { ...lead, headline: `${name} has stopped: last heard from ${formatAgo(last.at, until)}`, step };
  return {
    ...lead,
    headline: `${name} has not run since a ${nounOf(change)} ${formatAgo(change.at, until)}`,
    step: around(change.text, STEP, (what) => `Review the ${nounOf(change)} ${what}, then run the job by hand.`),
  };
}

function brokenFeed(_: Brief, name: string): Lead {
  const step = `Check the source ${name} and the system behind it. Until it recovers, its entities are not watched.`;
  return { headline: `The source ${name} is not delivering`, cause: 'The feed itself is broken.', step, ids: [] };
}

function topSuspect({ suspects: [suspect] }: Brief): Lead {
  if (!suspect)
    return { headline: 'Nothing stands out', cause: 'No entity differs from the window before.', step: '', ids: [] };
  const name = quoteName(suspect.value);
  const cause = [`${name} differs most from the window before.`, ...suspect.reasons].join('\n- ');
  return {
    headline: cutText(`${name} stands out`, MAX_HEADLINE),
    cause,
    step: `Look at ${name}.`,
    ids: suspect.evidence,
  };
}
