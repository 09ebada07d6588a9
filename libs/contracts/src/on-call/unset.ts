import { z } from 'zod';

/** Tares exports a field that is not set as an empty string. */
export function emptyAsUnset<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => (value === '' || value === null ? undefined : value), schema.optional());
}
