import type { Agent } from '#libs/contracts';
import { CONCLUDE, type ConclusionRules } from '../conclusion/conclude-tool.js';

/** What bounds a run and how it may end. */
export interface Rules extends ConclusionRules {
  maxRounds: number;
  /** `required`: only the conclude tool ends it. `offered`: so does a last message. `absent`: only a last message. */
  conclude: 'required' | 'offered' | 'absent';
}

export function rulesFor(
  agent: Pick<Agent, 'concludes' | 'prompt' | 'verdicts'>,
  run: { max_rounds: number; affected: string[] },
): Rules {
  const conclude = agent.concludes ? 'required' : agent.prompt.includes(CONCLUDE) ? 'offered' : 'absent';
  return { conclude, verdicts: agent.verdicts, maxRounds: run.max_rounds, affected: run.affected };
}
