import { z } from 'zod';
import { cleanText, labelValueSchema, nameSchema, windowSchema } from '../basics/index.js';

const MAX_SELECTOR_LABELS = 20;

/** A label, or one of `key_value`, `event_type` and `source`. */
export const fieldNameSchema = z.string().trim().min(1).max(256).overwrite(cleanText);

export const selectorSchema = z
  .record(fieldNameSchema, labelValueSchema.pipe(z.string().max(4096).overwrite(cleanText)))
  .refine((labels) => Object.keys(labels).length <= MAX_SELECTOR_LABELS, `takes ${MAX_SELECTOR_LABELS} labels at most`)
  .describe('Labels that must all match, such as {"service": "checkout"}. key_value matches any entity by its name.');
export type Selector = z.infer<typeof selectorSchema>;

export const instantSchema = z.iso.datetime({
  offset: true,
  error: 'must be an ISO 8601 time with its zone, such as 2026-03-04T10:15:00Z',
});

export const untilField = instantSchema.nullish().describe('When the window ends, in ISO 8601. Default: now.');

export const sourcesField = z.array(nameSchema).max(500).nullish().describe('Only these sources. Default: all.');

export const projectField = z.string().nullish().describe("Only this project's sources. A name or an id.");

/** When and where to look, for a question that compares two windows. */
export const comparisonSchema = z.object({
  window: windowSchema.default('15m').describe('Compared with the window of the same length before it.'),
  until: untilField,
  sources: sourcesField,
  project: projectField,
});

/** Whose events may be shown. With neither field: the whole instance. */
export interface EvidenceScope {
  projects?: readonly string[];
  /** Narrows further. Naming a source outside the projects is refused. */
  sources?: readonly string[] | null;
}

/** Text for a reader, with the ids of the events in it, which a finding may cite. */
export interface Shown {
  text: string;
  ids: number[];
}
