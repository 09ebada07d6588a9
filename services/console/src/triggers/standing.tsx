import type { ReactNode } from 'react';
import type { Schemas } from '../api/client.js';
import { Status, type Tone } from '../ui/badge.js';

type State = Schemas['Explanation']['state'];

const STATES: Record<State, [Tone, string]> = {
  broken: ['bad', 'Broken'],
  paused: ['plain', 'Paused'],
  firing: ['bad', 'Firing'],
  cooling_down: ['warn', 'Cooling down'],
  muted: ['plain', 'Muted'],
  pending: ['warn', 'Pending'],
  held: ['warn', 'Held back'],
  retired: ['plain', 'Retired'],
  scheduled: ['good', 'Scheduled'],
  not_met: ['good', 'Quiet'],
  no_data: ['plain', 'No data'],
};

export function Standing({ state }: { state: State }): ReactNode {
  const [tone, words] = STATES[state];
  return <Status tone={tone}>{words}</Status>;
}
