import { z } from 'zod';
import { pageOf, secret, timeSchema } from '../basics/index.js';

export const kafkaTopicSchema = z
  .string()
  .regex(/^[\w.-]{1,249}$/, 'must be 1 to 249 letters, digits, dots, dashes or underscores');

/** A list, or one string with commas as Kafka's own settings have it. */
export function commaList(member: z.ZodString): z.ZodType<string[]> {
  return z
    .union([z.array(z.string()), z.string()])
    .transform((given) =>
      (typeof given === 'string' ? given.split(',') : given).map((text) => text.trim()).filter(Boolean),
    )
    .pipe(z.array(member).min(1));
}

export const kafkaConnectionSchema = z.strictObject({
  brokers: commaList(z.string().regex(/^[\w.-]+:\d{1,5}$/, 'must be host:port')).describe(
    'The brokers to ask first, as host:port.',
  ),
  tls: z.boolean().optional().describe('Connect with TLS. Any of the tls_ settings turns it on.'),
  tls_ca: z.string().optional().describe("The certificate, in PEM, that signed the brokers' own."),
  tls_cert: z.string().optional().describe('A client certificate, in PEM.'),
  tls_key: secret(z.string()).optional().describe('Its private key, in PEM.'),
  sasl_mechanism: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512']))
    .optional()
    .describe('How the username and password are sent: plain (the default), scram-sha-256 or scram-sha-512.'),
  username: z.string().optional().describe('Sign in with SASL as this user.'),
  password: secret(z.string()).optional(),
});
export type KafkaConnection = z.infer<typeof kafkaConnectionSchema>;

export const deadLetterSchema = z
  .object({
    topic: z.string(),
    partition: z.number(),
    offset: z.number(),
    key: z.string().nullable(),
    value_base64: z.string().nullable().describe('The first 64 KiB of the record.'),
    reason: z.string(),
    created_at: timeSchema,
  })
  .meta({ id: 'DeadLetter' });
export type DeadLetterView = z.infer<typeof deadLetterSchema>;

export const deadLetterPageSchema = pageOf(deadLetterSchema);
