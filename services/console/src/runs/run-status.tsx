import type { ReactNode } from 'react';
import type { Schemas } from '../api/client.js';
import { Status, type Tone } from '../ui/badge.js';

export type Run = Schemas['Run'];

export const RUN_TONES: Record<Run['status'], Tone> = {
  queued: 'plain',
  running: 'accent',
  waiting: 'warn',
  ok: 'good',
  empty: 'warn',
  exhausted: 'warn',
  capped: 'warn',
  failed: 'bad',
  cancelled: 'plain',
};

/** In the API's own word, which the docs and the command line use too. */
export function RunStatus({ status }: Pick<Run, 'status'>): ReactNode {
  return <Status tone={RUN_TONES[status]}>{status}</Status>;
}
