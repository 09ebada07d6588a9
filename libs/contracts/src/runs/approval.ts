import { z } from 'zod';
import { HOUR, listQuerySchema, timeSchema } from '../basics/index.js';

export const APPROVAL_WAIT_MS = HOUR;

const approvalStateSchema = z.enum(['pending', 'approved', 'denied', 'expired', 'cancelled']);

export const approvalSchema = z
  .object({
    id: z.string(),
    run_id: z.string(),
    agent: z.string(),
    trigger: z.string().nullable(),
    project: z.string(),
    key: z.string(),
    tool: z.string().describe('As the model knows it: <server>__<tool>.'),
    server: z.string(),
    server_tool: z.string().describe('As the server knows it.'),
    arguments: z.record(z.string(), z.unknown()),
    rationale: z.string().describe('What the model said as it made the call.'),
    state: approvalStateSchema,
    decided_by: z.string().nullable(),
    decided_at: timeSchema.nullable(),
    created_at: timeSchema,
    expires_at: timeSchema,
  })
  .meta({ id: 'Approval' });
export type ApprovalRecord = z.infer<typeof approvalSchema>;

export const approvalQuerySchema = listQuerySchema.extend({
  state: approvalStateSchema.optional(),
  run_id: z.string().optional(),
});
export type ApprovalQuery = z.infer<typeof approvalQuerySchema>;

export const approvalDecisionSchema = z
  .object({
    decision: z.enum(['approve', 'deny']),
    always: z.boolean().default(false).describe("Also add the tool to its server's auto_approve."),
    reason: z.string().trim().max(500).optional().describe('Told to the model with a denial.'),
  })
  .refine(({ decision, always }) => decision === 'approve' || !always, {
    path: ['always'],
    error: 'goes only with approve',
  });
export type ApprovalDecision = z.infer<typeof approvalDecisionSchema>;
