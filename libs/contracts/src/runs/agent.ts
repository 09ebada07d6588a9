import { z } from 'zod';
import { DEFAULT_PROJECT, durationSchema, nameSchema, projectNameSchema } from '../basics/index.js';
import { agentOnCallFields } from '../on-call/agent-fields.js';

export const handoffSchema = z.strictObject({
  verdict: z.string().toLowerCase(),
  agent: nameSchema,
  cooldown: durationSchema.default('30m'),
});
export type Handoff = z.infer<typeof handoffSchema>;

export const agentSchema = z.strictObject({
  name: nameSchema,
  prompt: z.string().min(1).max(8000),
  trigger: z.string().default(''),
  enabled: z.boolean().default(false),
  project: projectNameSchema.default(DEFAULT_PROJECT),
  concludes: z.boolean().default(false),
  verdicts: z.array(z.strictObject({ verdict: z.string(), when: z.string().max(300).default('') })).default([]),
  handoffs: z.array(handoffSchema).max(10).default([]),
  max_rounds: z.int().min(1).max(24).optional(),
  daily_cap: z.int().min(1).optional(),
  budget_usd: z.number().positive().optional(),
  budget_period: z.enum(['lifetime', 'month']).default('lifetime'),
  mcp_servers: z.array(nameSchema).default([]),
  approval: z.enum(['destructive', 'writes', 'never']).default('destructive'),
  provider: z.string().default(''),
  model: z.string().default(''),
  ...agentOnCallFields,
});
export type Agent = z.infer<typeof agentSchema>;
