import type { ReactNode } from 'react';
import { Status } from '../ui/badge.js';
import type { Agent } from './save-agent.js';

export function AgentState({ agent }: { agent: Agent }): ReactNode {
  if (!agent.effective_provider) return <Status tone="bad">No model provider</Status>;
  if (agent.enabled) return <Status tone="good">On</Status>;
  return <Status>{agent.trigger ? 'Off' : 'On request'}</Status>;
}
