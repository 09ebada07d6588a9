import { z } from 'zod';
import { labelValueSchema } from '../basics/index.js';

export const muteSchema = z.strictObject({
  match: z.record(z.string(), labelValueSchema),
  until: z.union([z.literal('retired'), z.iso.datetime({ offset: true })]),
  reason: z.string().min(1).max(500),
});
export type Mute = z.infer<typeof muteSchema>;
