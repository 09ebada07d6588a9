import type { ReactNode } from 'react';
import type { Schemas } from '../api/client.js';
import { Status, type Tone } from '../ui/badge.js';

export type Source = Schemas['Source'];

const STATES: Record<Source['health']['state'], [Tone, string]> = {
  ok: ['good', 'Healthy'],
  waiting: ['plain', 'Never heard from'],
  failing: ['bad', 'Failing'],
  lagging: ['warn', 'Lagging'],
  silent: ['warn', 'Silent'],
  paused: ['plain', 'Paused'],
};

export function SourceHealth({ source }: { source: Source }): ReactNode {
  const [tone, words] = STATES[source.health.state];
  return <Status tone={tone}>{words}</Status>;
}
