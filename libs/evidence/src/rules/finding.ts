import {
  type Brief,
  type BriefEvent,
  cutText,
  type HistoryEntry,
  MAX_HEADLINE,
  MAX_NEXT_STEP,
  type Shown,
} from '#libs/contracts';
import { describeMove } from '../numbers/moves.js';
import { formatAgo, formatCount } from '../text/format.js';
import { excerpt, linesOf, quote, quoteName } from '../text/quote.js';
import type { Lead } from './lead.js';
import { leadOf, stoppedOf, troubleOf } from './leads.js';
import { around } from './around.js';

export interface RulesFinding {
  headline: string;
  note: string;
  next_step: string;
  evidence: number[];
  likely_cause: string | null;
  what_changed: string | null;
  since_at: Date | null;
}

const NO_MODEL = 'No model was asked: fixed rules wrote this from the evidence brief.';
const SENTENCES = new Intl.Segmenter('en', { granularity: 'sentence' });
const SPEAKS_OF_A_FIX = /\b(?:fix\w*|resolved|solved|cleared|freed|recovered)\b/i;

/** The finding of an agent with `provider: rules`. It cites only what the brief shows. */
export function findingFromBrief(brief: Brief, key: string): RulesFinding {
  const lead = leadOf(brief, key);
  const fix = earlierFix(brief.history);
  const earlier = brief.history.find(({ finding }) => finding && !finding.correction);
  const [runbook] = brief.runbooks;
  const facts = factsOf(brief, lead);
  // Someone asked for a look, and nothing is wrong.
  const calm = !lead && !brief.woken_by;
  const paragraphs = [
    brief.why,
    lead?.cause ?? 'Nothing in the window stands out against the one before.',
    facts.length > 0 && ['Also seen:', ...facts.map(({ text }) => text)].join('\n- '),
    earlier && `Concluded ${formatAgo(earlier.at, brief.until)}: ${quote(earlier.finding!.headline)} (#${earlier.id})`,
    fix && `Remembered from before: ${quote(fix.text, 1000)} (#${fix.id})`,
    brief.not_visible.length > 0 && `Not visible: ${brief.not_visible.join(' ')}`,
    NO_MODEL,
  ];
  const remembered = [earlier, fix, runbook].flatMap((event) => event?.id ?? []);
  return {
    headline: calm ? `Nothing stands out on ${quoteName(key)}` : headlineOf(brief, key, lead),
    note: paragraphs.filter(Boolean).join('\n\n'),
    next_step: calm
      ? ''
      : nextStepOf(lead?.step ?? `Look at ${quoteName(key)} directly: its events show no cause.`, fix, runbook),
    evidence: [...new Set([...(lead?.ids ?? []), ...facts.flatMap(({ ids }) => ids), ...remembered])],
    likely_cause: lead ? cutText(linesOf(lead.cause)[0]!, 200) : null,
    what_changed: lead?.change ? cutText(excerpt(lead.change.text, Infinity), 60) : null,
    since_at: lead?.since ?? null,
  };
}

/** Of a forecast, the time that is left matters more than its cause. */
function headlineOf({ woken_by, why }: Brief, key: string, lead: Lead | undefined): string {
  const forecast = woken_by === 'forecast' && why?.replace(/ is at .*: it /, ' ').replace(/\.$/, '');
  if (forecast && forecast.length <= MAX_HEADLINE) return forecast;
  return lead?.headline ?? `${quoteName(key)} needs a look: its events show no cause`;
}

function nextStepOf(step: string, fix: HistoryEntry | undefined, runbook: BriefEvent | undefined): string {
  const title = runbook && linesOf(runbook.text)[0]!.replace(/ \(\w+\)$/, '');
  const guide = title ? ` Runbook: ${quoteName(cutText(title, 40))}.` : '';
  if (!fix) return (step + guide).trim();
  const sentences = [...SENTENCES.segment(fix.text)].map(({ segment }) => segment);
  const remedy = sentences.find((sentence) => SPEAKS_OF_A_FIX.test(sentence)) ?? fix.text;
  return around(remedy, MAX_NEXT_STEP, (what) => `${step} Last time: ${what}.${guide}`.trim());
}

/** What a responder said fixed it, or else a memory, preferring one that speaks of a fix. */
function earlierFix(history: HistoryEntry[]): HistoryEntry | undefined {
  const fixed = history.find(({ finding }) => finding?.fixed_by);
  if (fixed) return { ...fixed, text: fixed.finding!.fixed_by! };
  const memories = history.filter(({ kind }) => kind === 'memory');
  return memories.find(({ text }) => SPEAKS_OF_A_FIX.test(text)) ?? memories[0];
}

/** The first few facts of each sort that the lead does not already tell. */
function factsOf(brief: Brief, lead: Lead | undefined): Shown[] {
  const ago = (time: Date): string => formatAgo(time, brief.until);
  const fact = (id: number, text: string): Shown => ({ text: `${text} (#${id})`, ids: [id] });
  const facts = [
    brief.alerts.map(({ id, at, text }) => fact(id, `${quote(text, 200)}, since ${ago(at)}`)),
    brief.numbers.map((move) => fact(move.example.id, `${describeMove(move)}, since ${ago(move.since)}`)),
    troubleOf(brief).map(({ example, now, before }) =>
      fact(
        example.id,
        `${quote(example.text, 200)} ×${formatCount(now)}, ${before === 0 ? 'new' : `up from ×${formatCount(before)}`}`,
      ),
    ),
    stoppedOf(brief).map(({ example, last_at }) =>
      fact(example.id, `${quote(example.text, 200)} stopped ${ago(last_at)}`),
    ),
    brief.changes.map(({ id, at, type, text }) => fact(id, `${quoteName(type)} ${quote(text, 200)}, ${ago(at)}`)),
  ].flatMap((sort) => sort.filter(({ ids }) => !lead?.ids.includes(ids[0]!)).slice(0, 3));
  const [last] = brief.latest;
  return facts.length === 0 && !lead && last
    ? [fact(last.id, `The latest event, ${ago(last.at)}: ${quote(last.text, 200)}`)]
    : facts;
}
