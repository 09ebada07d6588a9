import { z } from 'zod';

export const healthReportSchema = z
  .object({
    status: z.enum(['ok', 'degraded', 'down']),
    auth_required: z.boolean(),
    /** Always empty: the route is public. */
    sources: z.array(z.string()),
    pct_used: z.number().nullable(),
    version: z.string(),
    uptime_seconds: z.number(),
    detail: z.string().optional(),
  })
  .meta({ id: 'Health' });
export type HealthReport = z.infer<typeof healthReportSchema>;
