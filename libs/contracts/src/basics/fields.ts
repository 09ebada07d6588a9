import { z } from 'zod';

export const DEFAULT_PROJECT = 'Default';

/** The name of a source, trigger, agent or MCP server. */
export const nameSchema = z
  .string()
  .regex(/^[\w-][\w.-]{0,127}$/, 'must be 1 to 128 letters, digits, dots, dashes or underscores');

export const labelNameSchema = z.string().regex(/^\w{1,128}$/, 'must be 1 to 128 letters, digits or underscores');

export const projectNameSchema = z.string().trim().min(1).max(128);

export const httpUrlSchema = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }).max(2048);

/** A label's value as YAML or JSON gives it: `500` and `true` are read as their text. */
export const labelValueSchema = z.union([z.string(), z.number(), z.boolean()]).transform(String).pipe(z.string());

/** Marks a catalog field that is encrypted at rest and never shown again. */
export function secret<Schema extends z.ZodType>(schema: Schema): Schema {
  return schema.meta({ writeOnly: true });
}

/** A time in a response: a `Date` in the code, ISO 8601 on the wire. */
export const timeSchema = z.iso.datetime() as unknown as z.ZodType<Date>;
