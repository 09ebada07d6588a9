import { z } from 'zod';
import { timeSchema } from '../basics/index.js';
import { sourceEventSchema } from '../polling/index.js';
import { sourceEntrySchema, triggerViewSchema } from './views.js';

const names = z.array(z.string());

export const catalogListingSchema = z
  .object({
    sources: z.array(z.object({ name: z.string(), type: z.string(), projects: names })),
    triggers: z.array(z.object({ name: z.string(), project: z.string(), sources: names, key_field: z.string() })),
    projects: z.array(z.object({ id: z.string(), name: z.string(), template: z.string() })),
  })
  .meta({ id: 'CatalogListing' });
export type CatalogListing = z.infer<typeof catalogListingSchema>;

const described = z.object({
  handle: z.string(),
  lineage: z.array(z.object({ from: z.string(), to: z.string(), transform: z.literal('condition') })),
});

const sourceDescriptionSchema = described.extend({
  kind: z.literal('source'),
  entry: sourceEntrySchema,
  schema: z.object({ event_types: names, fields: z.record(z.string(), z.string()), sampled_events: z.number() }),
  labels: z
    .record(z.string(), z.array(z.object({ value: z.string(), events: z.number(), last_ingest: timeSchema })))
    .describe('The commonest values of each label among the sampled events.'),
  primary_label: z.string().nullable(),
  freshness: z.object({
    last_event_time: timeSchema.nullable(),
    lag_seconds: z.number().nullable(),
    events_total: z.number().describe('Counting stops at 1,000,000.'),
    status: z.string(),
  }),
  sample: z.array(sourceEventSchema),
});
export type SourceDescription = z.infer<typeof sourceDescriptionSchema>;

export const descriptionSchema = z
  .discriminatedUnion('kind', [
    sourceDescriptionSchema,
    described.extend({ kind: z.literal('trigger'), entry: triggerViewSchema, subscribers: z.number() }),
  ])
  .meta({ id: 'CatalogDescription' });
export type Description = z.infer<typeof descriptionSchema>;
