import { z } from 'zod';
import { DEFAULT_PROJECT, httpUrlSchema, nameSchema, projectNameSchema, secret } from '../basics/index.js';

export const mcpServerSchema = z.strictObject({
  name: nameSchema,
  url: httpUrlSchema,
  auth_header: z.string().default('Authorization'),
  auth_value: secret(z.string()).optional(),
  headers: z.record(z.string(), z.string()).default({}),
  auto_approve: z.array(z.string()).default([]),
  project: projectNameSchema.default(DEFAULT_PROJECT),
});
export type McpServer = z.infer<typeof mcpServerSchema>;
