import { z } from 'zod';
import { labelValueSchema, nameSchema } from '../basics/index.js';

export const ingestedSchema = z
  .object({
    ingested: z.number().describe('The events in the request. All of them are committed.'),
    duplicates: z.number().optional().describe('How many of those were already there.'),
    skipped: z.number().optional().describe('Further items, which were not events of this kind of source.'),
    detail: z.string().optional().describe('Why the first of those was skipped.'),
  })
  .meta({ id: 'Ingested' });
export type Ingested = z.infer<typeof ingestedSchema>;

export const rememberSchema = z.object({
  key: labelValueSchema.optional().describe("The entity that this is about, such as db-1. Default: the source's key."),
  content: z.string().describe('What to remember.'),
  memory_type: z.string().max(128).default('observation').describe('observation, aggregation, decision or your own.'),
  fields: z.record(z.string(), z.unknown()).nullish().describe('Further data. Triggers can use its numbers.'),
  source: nameSchema.nullish().describe('The memory source. Default: the first one.'),
  project: z.string().nullish().describe('Show it in this project alone.'),
});
export type Remember = z.infer<typeof rememberSchema>;

export const rememberedSchema = z
  .object({ ok: z.literal(true), source: z.string(), ingested: z.number() })
  .meta({ id: 'Remembered' });
export type Remembered = z.infer<typeof rememberedSchema>;
