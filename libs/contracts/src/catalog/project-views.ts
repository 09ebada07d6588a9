import { z } from 'zod';
import { okSchema, timeSchema } from '../basics/index.js';
import { runSchema } from '../runs/index.js';
import { newProjectSchema, projectObjectSchema, skillSchema } from './project.js';

const names = z.array(z.string());

export const projectViewSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    template: z.enum(['custom', 'default']),
    goal: z.string().nullable(),
    status: z.literal('active'),
    default: z.boolean(),
    objects: z.array(projectObjectSchema).describe('The entries that are its own.'),
    sources: names.describe('All that it reads.'),
    triggers: names,
    skills: names,
    created_at: timeSchema,
    updated_at: timeSchema,
  })
  .meta({ id: 'Project' });
export type ProjectView = z.infer<typeof projectViewSchema>;

export const projectUpdateSchema = newProjectSchema.partial().meta({ id: 'ProjectUpdate' });

export const deleteProjectQuerySchema = z.object({
  delete_sources: z
    .string()
    .default('none')
    .describe('`all`, `none`, or names. A source that another project reads stays.'),
  purge_events: z.stringbool().default(false).describe('Also deletes the events of the deleted sources.'),
});
export type DeleteProjectQuery = z.infer<typeof deleteProjectQuerySchema>;

export const projectTimelineSchema = z.object({
  threads: z.array(
    z.object({
      id: z.string(),
      kind: z.literal('firing'),
      at: timeSchema,
      trigger: z.string(),
      entity: z.string(),
      why: z.string(),
      runs: z.array(
        runSchema.pick({
          id: true,
          dispatch_id: true,
          agent: true,
          status: true,
          outcome: true,
          verdict: true,
          headline: true,
          next_step: true,
          error: true,
        }),
      ),
    }),
  ),
  next: z.string().nullable(),
});
export type ProjectTimeline = z.infer<typeof projectTimelineSchema>;

export const newSkillSchema = skillSchema.pick({ name: true, description: true, body: true }).meta({ id: 'NewSkill' });

export const skillViewSchema = z
  .object({ name: z.string(), description: z.string(), body: z.string(), updated_at: timeSchema })
  .meta({ id: 'Skill' });
export type SkillView = z.infer<typeof skillViewSchema>;

export const skillCardSchema = skillViewSchema
  .omit({ body: true })
  .extend({ size: z.number() })
  .meta({ id: 'SkillCard' });
export type SkillCard = z.infer<typeof skillCardSchema>;

export const removedSkillSchema = okSchema.extend({
  removed: z.string(),
  deleted: z.string().nullable().describe('Its name, if no other project uses it.'),
  kept_for: names,
});
export type RemovedSkill = z.infer<typeof removedSkillSchema>;
