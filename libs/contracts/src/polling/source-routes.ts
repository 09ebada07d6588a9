import { z } from 'zod';
import { timeSchema } from '../basics/index.js';

const jsonObject = z.record(z.string(), z.unknown());

export const connectorInfoSchema = z
  .object({
    name: z.string(),
    mode: z.enum(['push', 'poll', 'stream', 'static', 'internal']),
    description: z.string(),
    schema: jsonObject.describe("The JSON Schema of a source's `config`. Secrets are `writeOnly`."),
    discover: z.boolean(),
    on_demand: z.boolean(),
    poll: z.string().nullable().describe('A fitting `poll` interval.'),
  })
  .meta({ id: 'Connector' });
export type ConnectorInfo = z.infer<typeof connectorInfoSchema>;

export const sourceEventSchema = z
  .object({
    id: z.number(),
    source: z.string(),
    key: z.string(),
    event_type: z.string(),
    text: z.string(),
    labels: z.record(z.string(), z.union([z.string(), z.number()])),
    event_time: timeSchema,
    ingest_time: timeSchema,
  })
  .meta({ id: 'SourceEvent' });
export type SourceEvent = z.infer<typeof sourceEventSchema>;
