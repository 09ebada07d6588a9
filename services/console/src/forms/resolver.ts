import { type FieldErrors, type FieldValues, get, type Resolver, set } from 'react-hook-form';
import type { z } from 'zod';
import { MASK } from '#libs/contracts';

/** Where the faults go that belong to no field on show. */
export const UNPLACED = 'unplaced';

/** A field that was left blank is a key that was not given. */
export function given<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(given) as Value;
  if (value === null || typeof value !== 'object') return value;
  const entries = Object.entries(value).filter(([, item]) => item !== '' && item != null);
  return Object.fromEntries(entries.map(([key, item]) => [key, given(item)])) as Value;
}

/** Checks a form by the schema that the API checks it by. */
export function resolverFor<Values extends FieldValues>(schema: z.ZodType): Resolver<Values> {
  return (values, _, { fields }) => {
    const required = ({ input }: { input?: unknown }): string | undefined =>
      input === undefined ? 'is required' : undefined;
    const issues = schema.safeParse(given(values), { error: required }).error?.issues ?? [];
    const errors: FieldErrors<Values> = {};
    for (const { path, message } of issues.filter(isFault).flatMap(closestIssues)) {
      // The mask stands for a stored secret, which was checked when it was given.
      if (get(values, path.join('.')) === MASK) continue;
      const field = fieldAt(path, fields);
      const text = field ? message : [path.join(' '), message].filter(Boolean).join(': ');
      if (!get(errors, field ?? UNPLACED)) set(errors, field ?? UNPLACED, { type: 'schema', message: text });
    }
    return Object.keys(errors).length > 0 ? { values: {}, errors } : { values, errors: {} };
  };
}

/** `<secret>_clear` belongs to a request, and so is in no entry's schema. */
const isFault = (issue: z.core.$ZodIssue): boolean =>
  issue.code !== 'unrecognized_keys' || !issue.keys.every((key) => key.endsWith('_clear'));

/** The field that holds this path. For a fault of a whole row, its first field. */
function fieldAt(path: PropertyKey[], fields: object): string | undefined {
  const above = path.map((_, end) => path.slice(0, end + 1).join('.'));
  const below = Object.keys(Object(get(fields, path.join('.'))) as object).map((key) => [...path, key].join('.'));
  return [...above, ...below].find((name) => get(fields, `${name}.ref`));
}

/** A union or a record reports only that it failed. Its first alternative, or its key, says why. */
function closestIssues(issue: z.core.$ZodIssue): Pick<z.core.$ZodIssue, 'path' | 'message'>[] {
  const inner = issue.code === 'invalid_union' ? issue.errors[0] : issue.code === 'invalid_key' && issue.issues;
  return inner ? inner.map(({ path, message }) => ({ path: [...issue.path, ...path], message })) : [issue];
}
