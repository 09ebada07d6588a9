import { z } from 'zod';
import { labelNameSchema, nameSchema } from '../basics/index.js';

/** Several label names, and several values, that mean one entity. */
export const entityRuleSchema = z.strictObject({
  label: labelNameSchema,
  also: z.array(labelNameSchema).default([]),
  learn_from: z.strictObject({ source: nameSchema, alias: labelNameSchema, name: labelNameSchema }).optional(),
});
export type EntityRule = z.infer<typeof entityRuleSchema>;
