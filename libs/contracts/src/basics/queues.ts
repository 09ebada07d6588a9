import { z } from 'zod';

export const QUEUE_NAMES = ['firings', 'runs', 'deliveries'] as const;
export type QueueName = (typeof QUEUE_NAMES)[number];

/** A job only points at a row: PostgreSQL holds the work, so a lost job can be rebuilt. */
export const jobSchema = z.object({ id: z.string() });

export interface NewJob extends z.infer<typeof jobSchema> {
  delayMs?: number;
  /** From 1, the first to run, to 2,097,152. Jobs without one run before all others. */
  priority?: number;
}
