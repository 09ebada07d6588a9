import { cutText, plural, type SourceStatus } from '#libs/contracts';
import { formatAgo } from '../text/format.js';
import { quote } from '../text/quote.js';
import type { Facts } from './facts.js';
import type { Section } from './sections.js';

/** Sources of findings, memories and runbooks, where holding nothing is no gap. */
const KEPT_CONNECTORS = ['finding', 'memory', 'reference'];
const MAX_SOURCES_NAMED = 12;

export function notVisible({ blind, window }: Facts): string[] {
  const describe = ([name, { state, since, error }]: [string, SourceStatus]): string =>
    `Source ${name} is ${state}${since ? ` since ${formatAgo(since, window.now)}` : ''}${error ? `: ${quote(error, 200)}` : ''}.`;
  return [...blind].map(describe);
}

/** What the reader cannot see, other than for lack of room. */
export function gapsOf(facts: Facts): string[] {
  const { counts, blind, selection, patternsLeftOut } = facts;
  const heard = new Set([...counts.filter(({ now }) => now > 0), ...facts.alerts].map(({ source }) => source));
  const empty = selection.visible.sources
    .filter(({ name, connector }) => !heard.has(name) && !blind.has(name) && !KEPT_CONNECTORS.includes(connector))
    .map(({ name, paused }) => (paused ? `${name} (paused)` : name));
  const more = empty.length > MAX_SOURCES_NAMED ? ` and ${empty.length - MAX_SOURCES_NAMED} more` : '';
  const gaps = [
    ...notVisible(facts).slice(0, MAX_SOURCES_NAMED),
    blind.size > 0 &&
      `Silence from ${plural(blind.size, 'such source')} is no evidence, and no line of theirs is listed as stopped.`,
    empty.length > 0 &&
      `Nothing for this entity in the window from: ${empty.slice(0, MAX_SOURCES_NAMED).join(', ')}${more}.`,
    counts.length > 0 &&
      counts.every(({ before }) => before === 0) &&
      'The window before holds nothing, so every line counts as new.',
    !facts.suspects && 'Ranking the suspects took too long, so none are listed.',
    patternsLeftOut > 0 && `${plural(patternsLeftOut, 'further pattern')} went unread: the lines are too varied.`,
  ];
  return gaps.filter((gap) => gap !== false);
}

export const LEFT_OUT_LENGTH = 400;

export function leftOutOf(sections: Section[], shown: number[]): string[] {
  const cuts = sections.flatMap(({ noun, total }, index) => {
    const many = noun.replace(/ of |$/, 's$&');
    return total > shown[index]! ? [plural(total - shown[index]!, noun, many)] : [];
  });
  const advice = 'A read with contains, or over a shorter window, finds them.';
  return cuts.length > 0 ? [cutText(`Left out for room: ${cuts.join(', ')}. ${advice}`, LEFT_OUT_LENGTH)] : [];
}
