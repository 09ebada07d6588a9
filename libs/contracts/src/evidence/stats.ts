import { z } from 'zod';
import { windowSchema } from '../basics/index.js';
import { fieldNameSchema, projectField, selectorSchema, sourcesField, untilField } from './selector.js';

const statsFields = z.object({
  by: fieldNameSchema.describe('The label to count by, or key_value, event_type or source.'),
  where: selectorSchema.nullish(),
  window: windowSchema.default('30m').describe('Compared with the window of the same length before it.'),
  top: z
    .number()
    .int()
    .min(1)
    .overwrite((top) => Math.min(top, 50))
    .default(20)
    .describe('How many values, 50 at most.'),
  sources: sourcesField,
  until: untilField,
});

/** The built-in agent's `stats` tool. */
export const statsToolSchema = statsFields.extend({
  suspects: z
    .boolean()
    .optional()
    .describe('Instead of counting, rank the values of `by` as the likely origin of the trouble, with reasons.'),
});
export type StatsTool = z.infer<typeof statsToolSchema>;

export const statsRequestSchema = statsFields.extend({ project: projectField });
export type StatsRequest = z.infer<typeof statsRequestSchema>;

export const statsResultSchema = z
  .object({
    stats: z.string().describe('The table as text.'),
    rows: z.array(z.object({ value: z.string(), now: z.number(), before: z.number() })),
  })
  .meta({ id: 'StatsResult' });
export type StatsResult = z.infer<typeof statsResultSchema>;
