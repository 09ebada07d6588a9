import type { Batch } from '../commits/batch.js';
import type { Turn } from '../commits/outbox.js';
import type { Circumstances, Ledger } from '../firing/ledger.js';

/** Follows one trigger from turn to turn. All that it holds in memory can be rebuilt from PostgreSQL. */
export interface Watcher {
  readonly ledger: Ledger;
  /** The fields that it reads from a batch, besides those of its filters and series. */
  readonly fields: string[];
  /** Whether it needs this turn's events, judging by the commits' summaries. */
  wants(turn: Turn): Promise<boolean> | boolean;
  /** Takes in the events, if it wanted them, and looks at the series that are due. */
  look(turn: Turn, batch: Batch | undefined, circumstances: Circumstances): Promise<void>;
}

export function touches({ commits }: Turn, sources: string[]): boolean {
  return commits.some(({ summary }) => sources.some((source) => Object.hasOwn(summary, source)));
}
