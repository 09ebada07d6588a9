import { type Brief, type BriefEvent, formatDuration, HOUR, MAX_HEADLINE, MINUTE, type Pattern } from '#libs/contracts';
import { describeMove } from '../numbers/moves.js';
import { gravityOf } from '../patterns/severity.js';
import { isLive, nounOf } from '../read/changes.js';
import { formatAgo, formatCount } from '../text/format.js';
import { quote, quoteName } from '../text/quote.js';
import { around } from './around.js';
import { type Lead, STEP } from './lead.js';
import { brokenFeed, silence, topSuspect } from './quiet-leads.js';

type Rule = (brief: Brief, name: string) => Lead | undefined;

/** A change explains trouble that begins within this time of it. */
const AFTERMATH = 2 * HOUR;
const ABOUT_SPACE = /disk|filesystem|volume|space|mountpoint|used_pct|free_bytes/i;

/** The most specific explanation that the brief supports. */
export function leadOf(brief: Brief, key: string): Lead | undefined {
  const rules = new Map<Brief['woken_by'], Rule[]>([
    ['absence', [silence]],
    ['missed', [silence]],
    ['stale_source', [brokenFeed]],
    ['schedule', [topSuspect]],
  ]).get(brief.woken_by) ?? [directory, upstream, change, line, stopped, number, oldError, alert];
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

/** The trouble may have begun before both windows. */
function oldError({ patterns }: Brief, name: string): Lead | undefined {
  const pattern = patterns.find(
    ({ change, level, kind }) => change === 'steady' && level === 'error' && kind === 'log',
  );
  if (!pattern) return undefined;
  const { example, now, before } = pattern;
  return {
    headline: around(example.text, MAX_HEADLINE, (what) => `${name} keeps logging ${what}`),
    cause: `Nothing is new. The error ${quote(example.text)} (#${example.id}) came ×${formatCount(now)}, and ×${formatCount(before)} in the window before.`,
    step: around(example.text, STEP, (what) => `Find out when ${what} began.`),
    ids: [example.id],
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
