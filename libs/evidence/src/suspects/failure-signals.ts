import { plural } from '#libs/contracts';
import { groupBy } from '../lists.js';
import { formatCount } from '../text/format.js';
import { quote, quoteName } from '../text/quote.js';
import { saturate, type Signal } from './signal.js';
import { callsIn, endOf, type Span, type Traced } from './traces.js';

/** Something that went wrong in one trace, and did not use to. */
interface Mishap {
  trace: string;
  at: number;
  entity: string;
  /** Mishaps of one sort are counted together. */
  sort: string;
  /** From 0 to 1: how unlikely it is by chance. */
  surprise: number;
  eventId: number;
  describe: (count: number) => string;
}

/** What follows the first mishap of a trace is mostly its echo in the callers, and keeps this share of its weight. */
const ECHO = 0.25;
/** A step is a habit when it was taken this share of the time. */
const HABIT = 0.9;

/** Who goes wrong first within a request: by failing, by logging an error, or by leaving out a usual step. */
export function failureSignals(now: Span[], before: Span[]): Signal[] {
  const mishaps = [...failedSpans(now, before), ...errorLines(now, before), ...missedSteps(now, before)];
  const origins = new Map<string, string>();
  for (const { trace, entity, surprise } of mishaps.sort((a, b) => a.at - b.at)) {
    if (surprise >= 0.3 && !origins.has(trace)) origins.set(trace, entity);
  }
  return [...groupBy(mishaps, ({ entity, sort }) => `${sort} ${entity}`).values()].map((alike) => {
    const { entity, surprise, eventId, describe, at } = alike[0]!;
    const first = alike.filter(({ trace }) => (origins.get(trace) ?? entity) === entity).length / alike.length;
    const weight = surprise * (ECHO + (1 - ECHO) * first);
    const order = first >= 0.5 ? '' : ', mostly after another entity had gone wrong in the same trace';
    return { entity, weight, reason: describe(alike.length) + order, eventId, onset: new Date(at) };
  });
}

/** How unlike a share of `hits` in `tries` is to the share before, trusting few tries less. */
function surpriseOf(now: { hits: number; tries: number }, before: { hits: number; tries: number }): number {
  const [share, usual] = [now.hits / now.tries, before.hits / Math.max(1, before.tries)];
  const expected = (now.tries * (before.hits + 0.5)) / (before.tries + 1);
  return share < 2 * usual ? 0 : saturate((now.hits - expected) / Math.sqrt(expected + 1), 1.5);
}

function failedSpans(now: Span[], before: Span[]): Mishap[] {
  const isOrigin = (span: Span): boolean => span.failed && !span.children.some(({ failed }) => failed);
  const earlier = groupBy(before, ({ operation }) => operation);
  const callees = groupBy(callsIn(before), ({ parent }) => parent.operation);
  return [...groupBy(now, ({ entity, name }) => `${entity} ${name}`).values()].flatMap((spans) => {
    const failed = spans.filter(isOrigin);
    if (failed.length === 0) return [];
    const { operation, name, entity } = spans[0]!;
    const old = earlier.get(operation) ?? [];
    const surprise = Math.max(
      surpriseOf(
        { hits: failed.length, tries: spans.length },
        { hits: old.filter(isOrigin).length, tries: old.length },
      ),
      old.some(isOrigin) ? 0 : 0.9 * saturate(failed.length, 2),
    );
    // A call that fails with no span of its callee did not get there, which is the callee's fault.
    const [callee, ...others] = new Set(callees.get(operation)?.map((span) => span.entity));
    return failed.map((span): Mishap => {
      const unreached = span.children.length === 0 && others.length === 0 ? callee : undefined;
      const describe = (count: number): string =>
        unreached
          ? `${plural(count, 'call')} from ${quoteName(entity)} failed without reaching it: ${quote(span.text, 160)}`
          : `${formatCount(count)} of ${plural(spans.length, 'span')} of ${quote(name, 120)} failed with no failing call beneath`;
      return {
        trace: span.trace,
        at: endOf(span),
        entity: unreached ?? entity,
        sort: operation,
        surprise,
        eventId: span.id,
        describe,
      };
    });
  });
}

function errorLines(now: Span[], before: Span[]): Mishap[] {
  const errorsOf = (spans: Span[]): Map<string, Traced[]> =>
    groupBy(
      spans.flatMap(({ lines }) => lines.filter(({ failed }) => failed)),
      ({ entity, pattern }) => `${pattern} ${entity}`,
    );
  const earlier = errorsOf(before);
  return [...errorsOf(now)].flatMap(([sort, lines]) => {
    if (earlier.has(sort)) return [];
    const describe = (count: number): string =>
      `it logged the new error ${quote(lines[0]!.text, 200)} in ${plural(count, 'request')}`;
    const surprise = 0.8 * saturate(lines.length, 2);
    return lines.map(({ trace, at, entity, id }) => ({ trace, at, entity, sort, surprise, eventId: id, describe }));
  });
}

type Step = Traced & { name?: string; done: number };

/** What a span did, in order, from its own start: the lines that it logged and the spans that it opened. */
function stepsOf(span: Span): Step[] {
  const steps = [
    ...span.lines.map((line) => ({ ...line, done: line.at })),
    ...span.children.map((child) => ({ ...child, done: endOf(child) })),
  ];
  return [{ ...span, done: span.at }, ...steps.sort((a, b) => a.at - b.at)];
}

/** Calls `visit` for the first time that each step occurs in each span, with the steps that follow it there. */
function eachStep(spans: Span[], visit: (id: string, span: Span, step: Step, rest: Step[]) => void): void {
  for (const span of spans) {
    const steps = stepsOf(span).slice(0, MAX_STEPS);
    steps.forEach((step, index) => {
      if (steps.findIndex(({ pattern }) => pattern === step.pattern) < index) return;
      visit(`${step.pattern} ${span.operation}`, span, step, steps.slice(index + 1));
    });
  }
}

const MAX_STEPS = 100;

/** A wrong result or a swallowed exception logs no error, but the code no longer gets where it used to. */
function missedSteps(now: Span[], before: Span[]): Mishap[] {
  const followers = new Map<string, (Step | undefined)[]>();
  eachStep(before, (id, _span, _step, [next]) => {
    if (!followers.has(id)) followers.set(id, []);
    followers.get(id)!.push(next);
  });
  const habits = new Map<string, { next: Step; hits: number; tries: number; now: number; missed: [Span, Step][] }>();
  for (const [id, steps] of followers) {
    const usual = [...groupBy(steps, (step) => step?.pattern).values()].find(
      ({ length }) => length >= HABIT * steps.length,
    );
    if (usual?.[0])
      habits.set(id, { next: usual[0], hits: steps.length - usual.length, tries: steps.length, now: 0, missed: [] });
  }
  eachStep(now, (id, span, step, rest) => {
    const habit = habits.get(id);
    if (!habit) return;
    habit.now++;
    if (!rest.some(({ pattern }) => pattern === habit.next.pattern)) habit.missed.push([span, step]);
  });
  return [...habits].flatMap(([sort, habit]) => {
    const { next, missed, now: tries } = habit;
    const surprise = surpriseOf({ hits: missed.length, tries }, habit) * Math.sqrt(missed.length / tries);
    return missed.map(([span, step]): Mishap => {
      const describe = (count: number): string =>
        `in ${quote(span.name, 120)} it no longer gets to ${quote(next.name ?? next.text, 200)}: missed ${formatCount(count)} of ` +
        `${plural(tries, 'time')}, against ${formatCount(habit.hits)} of ${formatCount(habit.tries)} before`;
      return { trace: span.trace, at: step.done, entity: span.entity, sort, surprise, eventId: step.id, describe };
    });
  });
}
