import { isRecord, numberOf, parseTime } from '../../core/index.js';
import type { AnyValue, Id, Int64, KeyValue } from './wire.js';

/** A list's objects. Anything else in its place is nothing. */
export function listOf<Member>(list: Member[] | undefined): Member[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

export function digitsOf(value: Int64 | null | undefined): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== 'object') return String(value);
  if (!Number.isInteger(value.low) || !Number.isInteger(value.high)) return undefined;
  if (value.high === 0) return String(value.low >>> 0);
  return String((BigInt(value.unsigned ? value.high >>> 0 : value.high) << 32n) + BigInt(value.low >>> 0));
}

export function amountOf(value: Int64 | null | undefined): number | undefined {
  return numberOf(typeof value === 'object' ? digitsOf(value) : value);
}

/** A time that was not set is 0 on the wire. */
export function nanosOf(value: Int64 | undefined): string | undefined {
  const digits = digitsOf(value);
  return digits === '0' ? undefined : digits;
}

export function millisecondsBetween(start: string | undefined, end: string | undefined): number | undefined {
  if (!start || !end) return undefined;
  const exact = /^\d{18,19}$/.test(start) && /^\d{18,19}$/.test(end);
  const ms = exact ? Number(BigInt(end) - BigInt(start)) / 1e6 : (parseTime(end) ?? NaN) - (parseTime(start) ?? NaN);
  return ms >= 0 ? ms : undefined;
}

/** Lower-case hex. OTLP's JSON has hex, but protobuf's own JSON printer, which some senders use, writes base64. */
export function idOf(id: Id | undefined): string | undefined {
  if (!id?.length || id.length > 64) return undefined;
  const bytes = typeof id === 'string' && id.endsWith('=') ? Buffer.from(id, 'base64') : id;
  const hex = Buffer.isBuffer(bytes) ? bytes.toString('hex') : String(bytes).toLowerCase();
  return /^0+$/.test(hex) ? undefined : hex;
}

/** An enum as a number, also when JSON gives its name. `names` are the endings of those, from 0 on. */
export function enumOf(value: number | string | undefined, names: string[]): number {
  return (
    numberOf(value) ??
    Math.max(
      0,
      names.findLastIndex((name) => typeof value === 'string' && value.endsWith(name)),
    )
  );
}

export function plainValue(any: AnyValue | undefined): unknown {
  if (typeof any !== 'object' || any === null) return any;
  const simple = any.stringValue ?? any.boolValue ?? any.doubleValue;
  if (simple !== undefined && simple !== null) return simple;
  const digits = digitsOf(any.intValue);
  if (digits !== undefined) return Number.isSafeInteger(Number(digits)) ? Number(digits) : digits;
  if (any.arrayValue) return listOf(any.arrayValue.values).map(plainValue);
  if (any.kvlistValue) return attributesOf(any.kvlistValue.values);
  return Buffer.isBuffer(any.bytesValue) ? any.bytesValue.toString('base64') : (any.bytesValue ?? undefined);
}

export function attributesOf(list: KeyValue[] | undefined): Record<string, unknown> {
  const attributes: Record<string, unknown> = {};
  for (const { key, value } of listOf(list)) {
    if (typeof key === 'string' && key !== '__proto__') attributes[key] = plainValue(value);
  }
  return attributes;
}
