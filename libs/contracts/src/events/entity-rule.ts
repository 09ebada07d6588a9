import { z } from 'zod';
import { labelNameSchema, nameSchema } from '../basics/index.js';

/** Several label names, and several values, that mean one entity. */
export const entityRuleSchema = z.strictObject({
  label: labelNameSchema.describe('The label that names this kind of entity, such as host.'),
  also: z.array(labelNameSchema).default([]).describe('Other labels that name it, most trusted first.'),
  learn_from: z
    .strictObject({
      source: nameSchema,
      alias: labelNameSchema.describe('The label that holds the other name, such as instance.'),
      name: labelNameSchema.describe("The label that holds the entity's own name, such as nodename."),
    })
    .optional()
    .describe('A source whose events carry both names of an entity.'),
});
export type EntityRule = z.infer<typeof entityRuleSchema>;
