import { type Brief, type BriefEvent, formatDuration, HOUR, MINUTE, type Pattern } from '#libs/contracts';
import { describeMove } from '../numbers/moves.js';
import { gravityOf, speaksOfTrouble } from '../patterns/severity.js';
import { formatAgo, formatCount } from '../text/format.js';
import { quote, quoteName } from '../text/quote.js';

/** One way to explain a brief. */
export interface Lead {
  /** Follows the entity's name in the headline. */
  headline: string;
  cause: string;
  step: string;
  ids: number[];
  since?: Date;
  change?: BriefEvent;
}

/** A change explains trouble that begins within this time of it. */
const AFTERMATH = 2 * HOUR;
const SHORT = 70;

/** The explanations that the brief supports, the most specific first. */
export function leadsOf(brief: Brief): Lead[] {
  const quiet = brief.woken_by === 'absence' || brief.woken_by === 'missed';
  const leads = quiet ? [silence, upstream, line] : [upstream, change, line, stopped, number, alert];
  return leads.flatMap((lead) => lead(brief) ?? []);
}

/** New or surging lines that speak of trouble. Of the gravest, the earliest: what follows is more often its effect. */
export function troubleOf({ patterns }: Brief): Pattern[] {
  const rank = (pattern: Pattern): number => Math.min(2, gravityOf(pattern));
  return patterns
    .filter((pattern) => (pattern.change === 'new' || pattern.change === 'surging') && gravityOf(pattern) > 0)
    .filter(({ example }) => !/^(?:FIRING|RESOLVED): /.test(example.text))
    .sort((a, b) => rank(b) - rank(a) || a.first_at.getTime() - b.first_at.getTime());
}

function upstream({ suspects }: Brief): Lead | undefined {
  const suspect = suspects.find((candidate) => candidate.upstream);
  if (!suspect) return undefined;
  const name = quoteName(suspect.value);
  const undo = suspect.change && `${quoteName(suspect.change.type)} ${quote(suspect.change.text, SHORT)}`;
  return {
    headline: `is failing because of ${name}${undo ? `, after its ${undo}` : ''}`,
    cause: `The origin is likely ${name}: ${suspect.reasons.join('; ')}.`,
    step: undo
      ? `Roll back the ${undo} of ${name}, then check that the errors stop.`
      : `Look at ${name} first: this entity depends on it.`,
    ids: suspect.evidence,
    change: suspect.change ?? undefined,
  };
}

function change(brief: Brief): Lead | undefined {
  const [pattern] = troubleOf(brief);
  const [moved] = brief.numbers;
  const onset =
    pattern?.change === 'new' ? pattern.first_at : (moved?.since ?? (pattern && brief.until) ?? brief.alerts[0]?.at);
  const delayOf = ({ at }: BriefEvent): number => (onset ?? brief.until).getTime() - at.getTime();
  const isLive = ({ type }: BriefEvent): number => Number(!/commit|pull_request/i.test(type));
  const [found] = brief.changes
    .filter((event) => delayOf(event) > -MINUTE && delayOf(event) < AFTERMATH)
    .sort((a, b) => isLive(b) - isLive(a) || delayOf(a) - delayOf(b));
  if (!found) return undefined;
  const what = `${quoteName(found.type)} ${quote(found.text, SHORT)}`;
  const symptom = pattern ? `: ${quote(pattern.example.text, 200)} (#${pattern.example.id})` : '';
  return {
    headline: `went wrong after the ${what}`,
    cause: `The ${what} (#${found.id}) came ${formatDuration(Math.max(0, delayOf(found)))} before the trouble began${symptom}.`,
    step: `Review the ${what}, and roll it back if it explains this.`,
    ids: [found.id, ...(pattern ? [pattern.example.id] : [])],
    since: onset,
    change: found,
  };
}

function line(brief: Brief): Lead | undefined {
  const [pattern] = troubleOf(brief);
  if (!pattern) return undefined;
  const { example, now, before, first_at } = pattern;
  const history =
    before === 0
      ? `is new since ${formatAgo(first_at, brief.until)}`
      : `rose from ×${formatCount(before)} to ×${formatCount(now)}`;
  return {
    headline: `${brief.woken_by === 'forecast' ? 'is nearing its limit, and ' : ''}logs ${quote(example.text, 200)}`,
    cause: `The line ${quote(example.text)} (#${example.id}) ${history}.`,
    step: `Start from the line ${quote(example.text, 160)}.`,
    ids: [example.id],
    since: first_at,
  };
}

function stopped({ patterns, until }: Brief): Lead | undefined {
  const pattern = patterns.find(({ change, before }) => change === 'gone' && before >= 3);
  if (!pattern) return undefined;
  const { example, before, last_at } = pattern;
  return {
    headline: `stopped logging ${quote(example.text, 200)}`,
    cause: `The line ${quote(example.text)} (#${example.id}) came ×${formatCount(before)} in the window before, and last ${formatAgo(last_at, until)}.`,
    step: `Check the job that logs ${quote(example.text, 160)}.`,
    ids: [example.id],
    since: last_at,
  };
}

function number({ numbers: [moved], until }: Brief): Lead | undefined {
  if (!moved) return undefined;
  return {
    headline: `shows that ${describeMove(moved)}`,
    cause: `No line or change explains it. ${describeMove(moved)} (#${moved.example.id}), since ${formatAgo(moved.since, until)}.`,
    step: `Find what began ${formatAgo(moved.since, until)}, when ${describeMove(moved)}.`,
    ids: [moved.example.id],
    since: moved.since,
  };
}

function alert({ alerts: [firing] }: Brief): Lead | undefined {
  if (!firing) return undefined;
  return {
    headline: `has the alert ${quote(firing.text.replace(/^FIRING: /, ''), 200)}`,
    cause: `Nothing but the alert (#${firing.id}) stands out.`,
    step: 'Look at the entity directly: its events do not explain the alert.',
    ids: [firing.id],
    since: firing.at,
  };
}

/** For a job that stopped: its last words if they were of trouble, else a change since it last ran. */
function silence({ latest, changes, until }: Brief): Lead {
  const check = 'Check that its scheduler and host are up, then run it by hand.';
  const last = latest.find(({ id }) => !changes.some((event) => event.id === id));
  if (!last) return { headline: 'has never reported', cause: 'No event of it is stored.', step: check, ids: [] };
  const failed = latest.slice(0, 3).find(({ type, text }) => speaksOfTrouble(`${type.replaceAll('_', ' ')} ${text}`));
  const after = changes.find(({ at }) => at > (latest.find(({ type }) => type === 'heartbeat') ?? last).at);
  const [words, what] = [failed ?? last, after && `${quoteName(after.type)} ${quote(after.text, SHORT)}`];
  const causes = [
    `Its last ${failed ? 'sign of trouble' : 'event'}, ${formatAgo(words.at, until)}, was ${quote(words.text)} (#${words.id}).`,
    after && `Since its last run came the ${what} (#${after.id}).`,
  ];
  const hint = failed
    ? `: ${quote(failed.text, 200)}`
    : what
      ? ` after the ${what}`
      : `; last heard ${formatAgo(last.at, until)}`;
  return {
    headline: `has stopped running${hint}`,
    cause: causes.filter(Boolean).join(' '),
    step: failed
      ? `Fix ${quote(failed.text, 160)}, then run it by hand.`
      : what
        ? `Review the ${what}, then run it by hand.`
        : check,
    ids: [words.id, ...(after ? [after.id] : [])],
    since: last.at,
    change: after,
  };
}
