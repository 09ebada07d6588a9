import { z } from 'zod';
import { listQuerySchema, timeSchema } from '../basics/index.js';

export const firingKindSchema = z.enum(['threshold', 'absence', 'missed', 'forecast', 'schedule', 'stale_source']);
export type FiringKind = z.infer<typeof firingKindSchema>;

/** How `cleared_why` starts when an episode was ended without any recovery. */
export const NO_LONGER_WATCHED = 'It is no longer watched';

const labels = z.record(z.string(), z.string());

export const firingSchema = z
  .object({
    id: z.string(),
    trigger: z.string(),
    project: z.string(),
    kind: firingKindSchema,
    key: z.string(),
    key_label: z.string().nullable(),
    series: labels.describe('The values of the per and group_by labels.'),
    labels,
    value: z.number().nullable(),
    why: z.string(),
    summary: z.string().nullable(),
    signal_at: timeSchema,
    fired_at: timeSchema,
    episode_id: z.string().describe('Shared by firings until the condition clears.'),
    cleared_at: timeSchema.nullable(),
    cleared_why: z.string().nullable(),
    muted: z.string().nullable().describe("The mute's reason."),
    bypassed: z.boolean(),
  })
  .meta({ id: 'Firing' });
export type FiringView = z.infer<typeof firingSchema>;

export const firingQuerySchema = listQuerySchema.extend({
  open: z.stringbool().optional().describe('True: only those whose condition has not cleared.'),
});
export type FiringQuery = z.infer<typeof firingQuerySchema>;
