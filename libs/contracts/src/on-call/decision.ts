import { z } from 'zod';
import { timeSchema } from '../basics/index.js';

export const decisionSchema = z
  .object({
    firing_id: z.string(),
    stage: z.enum(['mute', 'notify', 'subscriptions', 'repeats', 'grouping', 'run', 'recovery']),
    agent: z.string().nullable(),
    outcome: z.enum(['sent', 'held', 'waiting', 'attached', 'passed', 'started', 'refused']),
    reason: z.string(),
    run_id: z.string().nullable(),
    at: timeSchema,
  })
  .meta({ id: 'Decision', description: 'What one stage did with a firing, and why.' });
export type Decision = z.infer<typeof decisionSchema>;
