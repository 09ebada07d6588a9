import { cutText, oneLine } from '../basics/index.js';

export const MAX_HEADLINE = 100;
export const MAX_NEXT_STEP = 300;

const HEADING = /^#{1,6} +(.+)/;
const BOLD_LEAD = /^(\*\*|__)(.+?)\1(.*)/;
/** A heading or lead that names a part of the note, and says nothing of the incident. */
const SECTION =
  /^(summary|tl;?dr|findings?|incident( note| summary| report)?|headline|overview|analysis|conclusion|status|what('s| is) failing|(likely |root )?cause)\W{0,3}$/i;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|approx))[.!?](?=\s|$)|[。！？]/i;
const STEP_LABEL = String.raw`(?:next steps?|next action|next|recommendations?)`;
const STEP_INLINE = new RegExp(
  String.raw`(?:^[\s#>*_-]{0,8}(?:\d{1,2}[.)] )?|[.!?。] ?|(?=next step))[*_]{0,2}(?:suggested |recommended )?${STEP_LABEL}[*_]{0,2} ?[:：][*_]{0,2}`,
  'i',
);
const STEP_HEADING = new RegExp(String.raw`^(?:#{1,6} +|\*\*)${STEP_LABEL}[*:]{0,3}$`, 'i');
const BULLET = /^(?:[-*•>]|\d{1,2}[.)]) +/;

export interface NoteSummary {
  note: string;
  headline: string;
  next_step: string;
}

/** The headline and next step, as given or else read from the note, within their limits. The note keeps them whole. */
export function summarizeNote(note: string, given: { headline?: string; next_step?: string }): NoteSummary {
  const lines = note.split('\n').map(oneLine);
  const headline = oneLine(given.headline ?? '');
  const nextStep = oneLine(given.next_step ?? '');
  const lost = (text: string, limit: number): boolean => text.length > limit && !oneLine(note).includes(text);
  const parts = [
    lost(headline, MAX_HEADLINE) && headline,
    note,
    lost(nextStep, MAX_NEXT_STEP) && `Next step: ${nextStep}`,
  ];
  return {
    note: parts.filter(Boolean).join('\n\n'),
    headline: cutText(headline || headlineOf(lines), MAX_HEADLINE),
    next_step: cutText(nextStep || nextStepOf(lines), MAX_NEXT_STEP),
  };
}

function headlineOf(lines: string[]): string {
  const written = lines.filter((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith('```'));
  // Models often put a remark in front of their title.
  const heading = written.slice(0, 3).find((line) => HEADING.test(line));
  if (heading && isTitle(plain(heading))) return plain(heading);
  for (const line of written) {
    const [, , lead, rest = ''] = BOLD_LEAD.exec(line) ?? [];
    const title = plain(HEADING.exec(line)?.[1] ?? lead ?? '');
    if (title && !SECTION.test(title)) return title.replace(/:$/, '');
    const prose = plain(title ? rest.replace(/^ ?[:–—-]/, '') : line);
    if (prose) return firstSentence(prose);
  }
  return plain(written[0] ?? lines.find(Boolean) ?? '');
}

/** A statement, unlike "Evidence" or "What I checked". */
function isTitle(heading: string): boolean {
  const opensAPart = /^(what|why|how|suggested|recommended|next)\b/i.test(heading) || SECTION.test(heading);
  return heading.split(' ').length >= 3 && !opensAPart;
}

function firstSentence(text: string): string {
  const end = text.search(SENTENCE_END);
  return end < 0 ? text : text.slice(0, end + 1);
}

function nextStepOf(lines: string[]): string {
  const at = lines.findIndex((line) => STEP_INLINE.test(line) || STEP_HEADING.test(line));
  if (at < 0) return '';
  const label = STEP_INLINE.exec(lines[at]!);
  const following = [label ? lines[at]!.slice(label.index + label[0].length).trim() : '', ...lines.slice(at + 1)];
  const [first = '', ...rest] = following.slice(Math.max(0, following.findIndex(Boolean)));
  // It runs to the end of its paragraph, or to the next label.
  const end = rest.findIndex(
    (line) => !line || HEADING.test(line) || /^(?:[-*] )?[*_]{0,2}\p{Lu}[\p{L} ]{0,30}[*_]{0,2}:/u.test(line),
  );
  return [first, ...rest.slice(0, end < 0 ? undefined : end)].map(plain).join(' ');
}

function plain(text: string): string {
  return text
    .trim()
    .replace(BULLET, '')
    .replace(/^#{1,6} +| #+$|\*\*/g, '')
    .trim();
}
