import { z } from 'zod';
import { DEFAULT_PROJECT, httpUrlSchema, nameSchema, projectNameSchema, secret } from '../basics/index.js';
import type { Agent } from './agent.js';

/** An `auth_value` that starts so names a stored GitHub credential. */
export const GITHUB_CREDENTIAL_PREFIX = 'credential:github/';

const STDIO = 'Stdio servers are not supported: Firstlook starts no programs, so serve it over streamable HTTP';

const headerNameSchema = z.string().regex(/^[A-Za-z0-9-]{1,128}$/, 'must be letters, digits or dashes');
const headerValueSchema = z
  .string()
  .trim()
  .max(8192)
  .regex(/^[\t\x20-\x7e]*$/, 'must be one line of plain ASCII');

const serverUrlSchema = z
  .string({ error: `is required. ${STDIO}` })
  .trim()
  .refine((url) => httpUrlSchema.safeParse(url).success, {
    error: `must be an http or https URL. ${STDIO}`,
    abort: true,
  })
  .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold credentials: use auth_value');

export const mcpServerSchema = z.strictObject({
  name: nameSchema.describe('Its tools are offered as <name>__<tool>.'),
  url: serverUrlSchema.describe('The streamable-HTTP endpoint.'),
  auth_header: z
    .string()
    .transform((name) => name || 'Authorization')
    .pipe(headerNameSchema)
    .default('Authorization'),
  auth_value: secret(headerValueSchema)
    .optional()
    .describe('The whole header value, such as "Bearer abc", or credential:github/<name>.'),
  headers: z
    .record(headerNameSchema, z.union([headerValueSchema, z.number(), z.boolean()]).transform(String).pipe(z.string()))
    .default({})
    .describe('Sent with every request. Not for secrets.'),
  auto_approve: z.array(z.string().min(1)).default([]).describe("Tools that never ask first, by the server's names."),
  project: projectNameSchema.default(DEFAULT_PROJECT),
});
export type McpServer = z.infer<typeof mcpServerSchema>;

/** What a tool may do, by its MCP annotations. One that says nothing may destroy. */
export const toolEffectSchema = z.enum(['reads', 'writes', 'destroys']);
export type ToolEffect = z.infer<typeof toolEffectSchema>;

export function asksFirst(
  approval: Agent['approval'],
  server: Pick<McpServer, 'auto_approve'>,
  tool: { name: string; effect: ToolEffect },
): boolean {
  if (approval === 'never' || server.auto_approve.includes(tool.name)) return false;
  return approval === 'writes' ? tool.effect !== 'reads' : tool.effect === 'destroys';
}

export const mcpServerTestSchema = z
  .object({
    ok: z.boolean(),
    tools: z.array(
      z.object({
        name: z.string(),
        description: z.string(),
        effect: toolEffectSchema,
        asks: z.boolean().describe('Whether a call waits for a person under the default `approval`.'),
      }),
    ),
    error: z.string().optional(),
  })
  .meta({ id: 'McpServerTest' });
export type McpServerTest = z.infer<typeof mcpServerTestSchema>;
