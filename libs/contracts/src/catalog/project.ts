import { z } from 'zod';
import { DEFAULT_PROJECT, durationSchema, nameSchema, oneLine, projectNameSchema } from '../basics/index.js';

const TEMPLATES = 'must be custom or default: Firstlook leaves out the other project templates';

export const projectObjectSchema = z.strictObject({
  kind: z.enum(['source', 'trigger', 'agent', 'mcp_server']),
  name: nameSchema,
  key: z.string().optional().describe('Ignored.'),
});
export type ProjectObject = z.infer<typeof projectObjectSchema>;

/** A project as it is written. `objects` is not stored: each entry that it lists joins the project. */
export const newProjectSchema = z.strictObject({
  name: projectNameSchema,
  template: z.enum(['custom', 'default'], TEMPLATES).default('custom'),
  goal: z.string().overwrite(oneLine).max(200).default('').describe('What the project is for, in one line.'),
  objects: z.array(projectObjectSchema).default([]).describe('Entries that join the project.'),
});
export type NewProject = z.infer<typeof newProjectSchema>;
export type Project = Omit<NewProject, 'objects'> & { id: string };

export const skillSchema = z.strictObject({
  name: z.string().regex(/^[a-z0-9-]{1,64}$/, 'must be 1 to 64 lower-case letters, digits or dashes'),
  description: z.string().overwrite(oneLine).min(1).max(1024).describe('When an agent should open it.'),
  body: z.string().regex(/\S/, 'must not be empty').max(65_536).describe('The procedure, in Markdown.'),
  project: projectNameSchema.default(DEFAULT_PROJECT),
  used_by: z.array(projectNameSchema).default([]).describe('Other projects whose agents get it too.'),
});
export type Skill = z.infer<typeof skillSchema>;

/** How one project uses an agent, overriding the agent's own fields: what wakes it, or where it hands off. */
export const wireSchema = z.union([
  z.strictObject({
    project: projectNameSchema.default(DEFAULT_PROJECT),
    agent: nameSchema,
    wake: nameSchema.describe('The trigger that wakes the agent for this project.'),
    enabled: z.boolean().default(false),
  }),
  z.strictObject({
    project: projectNameSchema.default(DEFAULT_PROJECT),
    agent: nameSchema,
    verdict: z
      .string()
      .toLowerCase()
      .regex(/^[a-z0-9][a-z0-9_-]{0,127}$/, 'must be one word'),
    to: nameSchema.describe('The agent that takes over after that verdict.'),
    cooldown: durationSchema.default('30m'),
  }),
]);
export type Wire = z.infer<typeof wireSchema>;
