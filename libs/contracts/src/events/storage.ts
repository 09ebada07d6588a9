import { z } from 'zod';

export const storageUsageSchema = z
  .object({
    db_bytes: z.number(),
    events: z.number().describe("PostgreSQL's estimate."),
    sources: z.array(
      z.object({ name: z.string(), events: z.number().describe('Exact up to 10,000, else an estimate.') }),
    ),
    disk_total: z.number().nullable().describe('Null unless PostgreSQL is on this machine.'),
    disk_free: z.number().nullable(),
    max_bytes: z.number().nullable().describe('The room that the database has.'),
    pct_used: z.number().nullable(),
    ingest_paused: z.boolean(),
  })
  .meta({ id: 'StorageUsage' });
export type StorageUsage = z.infer<typeof storageUsageSchema>;
