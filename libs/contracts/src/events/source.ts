import { z } from 'zod';
import { durationAtLeast, labelNameSchema, nameSchema, projectNameSchema, secret } from '../basics/index.js';

export const labelSpecSchema = z.strictObject({
  name: labelNameSchema,
  field: z.string().min(1).optional(),
  const: z.string().optional(),
  primary: z.boolean().default(false),
  type: z.enum(['string', 'number']).default('string'),
  pattern: z.string().max(256).optional(),
  replace: z.string().default(''),
  map: z.record(z.string(), z.string()).optional(),
});
export type LabelSpec = z.infer<typeof labelSpecSchema>;

export const sourceSchema = z.strictObject({
  name: nameSchema,
  connector: z.string(),
  poll: durationAtLeast('1s').default('5s'),
  /** Checked further by the connector's own schema. */
  config: z.looseObject({ labels: z.array(labelSpecSchema).optional() }).default({}),
  paused: z.boolean().default(false),
  ingest_key: secret(z.string().regex(/^[\w-]{8,128}$/)).optional(),
  projects: z.array(projectNameSchema).default([]),
  stale_after: durationAtLeast('0s').optional(),
  on_demand: z.strictObject({ query: z.string().min(1), lookback: durationAtLeast('1m').default('2h') }).optional(),
});
export type Source = z.infer<typeof sourceSchema>;
