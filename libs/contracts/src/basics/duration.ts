import { z } from 'zod';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const LONGEST = 3650 * DAY;

const UNITS: [RegExp, number][] = [
  [/^ms$/i, 1],
  [/^(s|secs?|seconds?)$/i, SECOND],
  // A lone capital M could mean months, so it is not read as minutes.
  [/^m$/, MINUTE],
  [/^(mins?|minutes?)$/i, MINUTE],
  [/^(h|hrs?|hours?)$/i, HOUR],
  [/^(d|days?)$/i, DAY],
  [/^(w|weeks?)$/i, 7 * DAY],
];

/** Reads `30s`, `1.5h`, `1h30m` or `10 minutes` as milliseconds. */
export function parseDuration(text: string): number | undefined {
  if (text.length > 64) return undefined;
  let total = 0;
  const rest = text.replace(/(\d*\.?\d+)\s*([a-z]+)\s*/gi, (_, amount: string, unit: string) => {
    total += Number(amount) * (UNITS.find(([spelling]) => spelling.test(unit))?.[1] ?? NaN);
    return '';
  });
  return rest !== text && rest.trim() === '' && total <= LONGEST ? Math.round(total) : undefined;
}

/** For a duration that a schema has already accepted. */
export function durationMs(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new RangeError(`"${text}" is not a duration`);
  return ms;
}

/** The two largest units: `3h 20m`, `45s`. */
export function formatDuration(ms: number): string {
  let left = Math.round(Math.abs(ms) / SECOND) * SECOND;
  const parts = Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND }).map(([unit, size]) => {
    const amount = Math.floor(left / size);
    left -= amount * size;
    return amount > 0 ? `${amount}${unit}` : '';
  });
  const first = parts.findIndex(Boolean);
  return first < 0 ? '0s' : `${parts[first]} ${parts[first + 1] ?? ''}`.trim();
}

const SPELLING = 'must be a number and a unit (s, m, h or d) of up to ten years, such as 30s, 5m or 1.5h';

export const durationSchema = z
  .string({ error: SPELLING })
  .trim()
  .refine((text) => parseDuration(text) !== undefined, { error: SPELLING, abort: true });

export function durationAtLeast(minimum: string): z.ZodString {
  return durationSchema.refine((text) => durationMs(text) >= durationMs(minimum), `must be at least ${minimum}`);
}

export const windowSchema = durationAtLeast('1s');
