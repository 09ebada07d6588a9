import { type Brief, cutText, type HistoryEntry, type Shown } from '#libs/contracts';
import { describeMove } from '../numbers/moves.js';
import { formatAgo, formatCount } from '../text/format.js';
import { excerpt, linesOf, quote, quoteName } from '../text/quote.js';
import { type Lead, leadsOf, troubleOf } from './leads.js';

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
const SPEAKS_OF_A_FIX = /\b(?:fix\w*|resolved|solved|cleared|freed|recovered)\b/i;

/** The finding of an agent with `provider: rules`. It cites only what the brief shows. */
export function findingFromBrief(brief: Brief, key: string): RulesFinding {
  const [lead] = leadsOf(brief);
  const fix = earlierFix(brief.history);
  const runbooks = brief.runbooks.map(({ id, text }) => ({ id, name: quote(linesOf(text)[0]!, 80) }));
  const facts = factsOf(brief, lead);
  const steps = [
    lead?.step ?? 'Look at the entity directly: its events do not explain this.',
    fix && `Last time: ${quote(fix.text, 130)}.`,
    runbooks[0] && `Runbook: ${runbooks[0].name}.`,
  ];
  const next_step = steps.filter(Boolean).join(' ');
  const earlier = brief.history.find(({ finding }) => finding && !finding.correction);
  const paragraphs = [
    brief.why && `Why it woke: ${brief.why}`,
    lead ? `Likely cause: ${lead.cause}` : 'Nothing in the window stands out against the one before.',
    facts.length > 0 && ['Also seen:', ...facts.map(({ text }) => `- ${text}`)].join('\n'),
    earlier &&
      `Concluded before, ${formatAgo(earlier.at, brief.until)}: ${quote(earlier.finding!.headline)} (#${earlier.id}).`,
    fix && `What helped before, ${formatAgo(fix.at, brief.until)}: ${quote(fix.text)} (#${fix.id}).`,
    brief.not_visible.length > 0 && `Not visible: ${brief.not_visible.join(' ')}`,
    `Next step: ${next_step}`,
    NO_MODEL,
  ];
  const cited = [
    ...(lead?.ids ?? []),
    ...facts.flatMap(({ ids }) => ids),
    ...[earlier, fix, runbooks[0]].flatMap((event) => event?.id ?? []),
  ];
  return {
    headline: `${quoteName(key)} ${lead?.headline ?? 'needs a look: its events show no cause'}`,
    note: paragraphs.filter(Boolean).join('\n\n'),
    next_step,
    evidence: [...new Set(cited)],
    likely_cause: lead ? cutText(lead.cause, 200) : null,
    what_changed: lead?.change ? cutText(excerpt(lead.change.text, 200), 60) : null,
    since_at: lead?.since ?? null,
  };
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
  const stopped = brief.patterns.filter(({ change, before }) => change === 'gone' && before >= 3);
  const facts = [
    brief.alerts.map(({ id, at, text }) => fact(id, `${quote(text, 200)}, since ${ago(at)}`)),
    brief.numbers.map((move) => fact(move.example.id, `${describeMove(move)}, since ${ago(move.since)}`)),
    troubleOf(brief).map(({ example, now, before }) =>
      fact(
        example.id,
        `${quote(example.text, 200)} ×${formatCount(now)}, ${before === 0 ? 'new' : `up from ×${formatCount(before)}`}`,
      ),
    ),
    stopped.map(({ example, last_at }) => fact(example.id, `${quote(example.text, 200)} stopped ${ago(last_at)}`)),
    brief.changes.map(({ id, at, type, text }) => fact(id, `${quoteName(type)} ${quote(text, 200)}, ${ago(at)}`)),
  ].flatMap((sort) => sort.filter(({ ids }) => !lead?.ids.includes(ids[0]!)).slice(0, 3));
  const [last] = brief.latest;
  return facts.length === 0 && !lead && last
    ? [fact(last.id, `The latest event, ${ago(last.at)}: ${quote(last.text, 200)}`)]
    : facts;
}
