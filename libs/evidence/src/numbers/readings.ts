import type { PatternCount } from '../counts/pattern-counts.js';
import type { EventRow } from '../read/newest-events.js';

/** One value of one number, from a sampled event. */
export interface Reading {
  entity: string;
  name: string;
  /** For a number that stands in a line's text: the line's pattern, and which of its numbers this is. */
  place?: string;
  value: number;
  /** In the window, not the one before it. */
  recent: boolean;
  /** How many events it stands for. */
  weight: number;
  event: EventRow;
}

type Named = Pick<Reading, 'name' | 'place' | 'value'>;

const MEASUREMENT = /(?<![\w.])(\d{1,12}(?:\.\d{1,9})?) ?(ms|s|%|[KMG]i?B)(?!\w)/g;
const MEASUREMENTS_A_LINE = 3;

export function readingsOf(counts: PatternCount[], events: Map<number, EventRow>): Reading[] {
  const inWindow = (
    { entity, pattern }: PatternCount,
    sample: string | null,
    count: number,
    recent: boolean,
  ): Reading[] => {
    const sampled = (sample?.split(',') ?? []).flatMap((id) => events.get(Number(id)) ?? []);
    const weight = count / sampled.length;
    return sampled.flatMap((event) =>
      [...labelled(event), ...inText(event, pattern)].map(({ name, place, value }) => ({
        entity,
        name,
        place,
        value,
        recent,
        weight,
        event,
      })),
    );
  };
  return counts.flatMap((count) => [
    ...inWindow(count, count.samples_before, count.before, false),
    ...inWindow(count, count.samples_now, count.now, true),
  ]);
}

/** A metric goes by its own name, any other number by its label's. */
function labelled({ kind, type, numbers }: EventRow): Named[] {
  return Object.entries(numbers ?? {}).map(([label, value]) => ({
    name: kind !== 'metric' ? label : label === 'value' ? type : `${type}.${label}`,
    value,
  }));
}

/** `took 4500ms` is the same pattern as `took 12ms`, so with logs alone this is how a slowdown shows. */
function inText({ kind, text, numbers }: EventRow, pattern: number): Named[] {
  if (kind !== 'log') return [];
  const known = Object.values(numbers ?? {});
  return [...text.matchAll(MEASUREMENT)]
    .slice(0, MEASUREMENTS_A_LINE)
    .map(([, value, unit], index) => ({ name: unit!, place: `${pattern} ${index}`, value: Number(value) }))
    .filter(({ value }) => !known.includes(value));
}
