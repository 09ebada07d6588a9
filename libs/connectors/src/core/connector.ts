import type { z } from 'zod';
import type { NewEvent } from '#libs/contracts';

/** One signal as a connector reads it, before the source's label specs and the entity rules apply. */
export interface Draft extends Omit<NewEvent, 'source' | 'labels'> {
  /** The key when no primary label resolves. */
  key: string;
  /** The labels that this connector always gives. */
  labels?: Record<string, string>;
  /** What a label spec's `field` is looked up in. */
  fields: Record<string, unknown>;
}

export interface Connector<Config = unknown> {
  name: string;
  mode: 'push' | 'poll' | 'stream' | 'static' | 'internal';
  description: string;
  /** The source's `config`, without `labels`. */
  config: z.ZodType<Config>;
}
