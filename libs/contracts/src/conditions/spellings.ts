import { z } from 'zod';

/** Exports and forms write an unset key as `null` or an empty string. */
export function withoutBlanks(value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null && item !== ''));
}

export function lowerCased(value: unknown): unknown {
  return typeof value === 'string' ? value.trim().toLowerCase() : value;
}

/** `a`, `a, b` and `[a, b]` are all lists. */
export function asList(value: unknown): unknown {
  if (typeof value === 'number') return [value];
  return typeof value === 'string' ? value.split(',').map((item) => item.trim()) : value;
}

/** A label as events carry it. Those that a connector adds by itself may hold dots and dashes. */
export const fieldNameSchema = z.string().regex(/^[\w.-]{1,128}$/, 'must be the name of a label');
