import { z } from 'zod';
import type { Skill } from '#libs/contracts';
import { readingTool, refusal, type Tool } from './tool.js';

export const SKILL = 'skill';

const skillInput = z.object({ name: z.string().trim().describe('One of the skills that your instructions list.') });

export function skillTool(skills: readonly Skill[]): Tool {
  return readingTool(SKILL, "Loads one of the team's skills in full.", skillInput, ({ name }) => {
    const skill = skills.find((each) => each.name === name);
    const known = skills.map((each) => each.name).join(', ');
    return Promise.resolve(
      skill ? { outcome: 'ok', text: skill.body } : refusal(`No such skill. There are: ${known}.`),
    );
  });
}
