import { z } from 'zod';
import { httpUrlSchema, secret } from '../basics/index.js';

export const notifyTargetSchema = z.discriminatedUnion('to', [
  z.strictObject({ to: z.literal('webhook'), url: httpUrlSchema, token: secret(z.string()).optional() }),
]);
export type NotifyTarget = z.infer<typeof notifyTargetSchema>;
