import { z } from 'zod';
import {
  DEFAULT_PROJECT,
  durationSchema,
  labelNameSchema,
  nameSchema,
  projectNameSchema,
  windowSchema,
} from '../basics/index.js';
import { notifyTargetSchema } from '../on-call/notify.js';

export const triggerSchema = z.strictObject({
  name: nameSchema,
  sources: z.array(nameSchema).min(1),
  key_field: labelNameSchema.optional(),
  filters: z.array(z.looseObject({})).default([]),
  condition: z.looseObject({}),
  emit: z.strictObject({ kind: z.string().optional(), context_window: windowSchema.default('15m') }).prefault({}),
  cooldown: durationSchema.default('5m'),
  notify: z.array(notifyTargetSchema).default([]),
  paused: z.boolean().default(false),
  project: projectNameSchema.default(DEFAULT_PROJECT),
  description: z.string().max(160).default(''),
});
export type Trigger = z.infer<typeof triggerSchema>;
