import type { LabelValue } from '#libs/conditions';
import type { Filter } from '#libs/contracts';
import { asNumber } from '#libs/evidence';

export function numberIn(value: LabelValue): number | undefined {
  return typeof value === 'string' ? asNumber(value) : (value ?? undefined);
}

/**
 * `filtersSql`, for events in memory: hundreds of triggers can then share one read of a commit. A test holds the two
 * to the same answers.
 */
export function testOf({ op, value }: Filter): (found: string | number) => boolean {
  const text = String(value);
  const number = asNumber(text);
  const equals = (found: string | number): boolean => found === (typeof found === 'number' ? number : text);
  const lower = [value].flat().map((each) => String(each).toLowerCase());
  const limit = Number(value);
  switch (op) {
    case 'eq':
      return equals;
    case 'neq':
      return (found) => !equals(found);
    case 'contains':
      return (found) => String(found).toLowerCase().includes(lower[0]!);
    case 'in':
      return (found) => lower.includes(String(found).toLowerCase());
    case 'gt':
      return (found) => (numberIn(found) ?? NaN) > limit;
    case 'gte':
      return (found) => (numberIn(found) ?? NaN) >= limit;
    case 'lt':
      return (found) => (numberIn(found) ?? NaN) < limit;
    case 'lte':
      return (found) => (numberIn(found) ?? NaN) <= limit;
  }
}
