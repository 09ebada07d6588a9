import { z } from 'zod';
import { DEFAULT_PROJECT, durationSchema, nameSchema, projectNameSchema } from '../basics/index.js';

export const projectSchema = z.strictObject({
  id: z.string(),
  name: projectNameSchema,
  template: z.enum(['custom', 'default']),
  goal: z.string().max(200).default(''),
});
export type Project = z.infer<typeof projectSchema>;

export const skillSchema = z.strictObject({
  name: z.string().regex(/^[a-z0-9-]{1,64}$/, 'must be 1 to 64 lower-case letters, digits or dashes'),
  description: z.string().min(1).max(1024),
  body: z.string().min(1).max(65_536),
  project: projectNameSchema.default(DEFAULT_PROJECT),
  used_by: z.array(projectNameSchema).default([]),
});
export type Skill = z.infer<typeof skillSchema>;

/** How one project uses an agent, overriding the agent's own fields: what wakes it, or where it hands off. */
export const wireSchema = z.union([
  z.strictObject({
    project: projectNameSchema,
    agent: nameSchema,
    wake: nameSchema,
    enabled: z.boolean().default(false),
  }),
  z.strictObject({
    project: projectNameSchema,
    agent: nameSchema,
    verdict: z.string().toLowerCase(),
    to: nameSchema,
    cooldown: durationSchema.default('30m'),
  }),
]);
export type Wire = z.infer<typeof wireSchema>;
