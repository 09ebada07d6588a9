import { z } from 'zod';
import { durationSchema, httpUrlSchema, labelNameSchema, secret } from '../basics/index.js';

/** The keys of an agent that say when a firing costs a run, and who hears of the result. */
export const agentOnCallFields = {
  repeat_after: durationSchema.default('1h'),
  group: z
    .strictObject({
      wait: durationSchema.default('30s'),
      min: z.int().min(2).default(3),
      by: z.array(labelNameSchema).default([]),
    })
    .optional(),
  slack_channel: z
    .string()
    .regex(/^[A-Z][A-Z0-9]{4,}$/, 'must be a Slack channel id, such as C0123ABCD')
    .optional(),
  slack_webhook: secret(httpUrlSchema).optional(),
  webhook_url: httpUrlSchema.optional(),
  webhook_token: secret(z.string()).optional(),
  webhook_key_label: labelNameSchema.optional(),
};
