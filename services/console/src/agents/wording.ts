import type { Agent } from './save-agent.js';

export const APPROVALS = {
  destructive: {
    label: 'Ask first, if a tool may destroy something',
    hint: 'Reading and harmless writes go ahead. The rest waits on the Overview for a person.',
  },
  writes: { label: 'Ask first, before any write', hint: 'Only tools that are marked read-only go ahead.' },
  never: { label: 'Act on its own', hint: 'It calls every tool without asking.' },
};

export function howItEnds({ concludes, offers_conclude, verdicts }: Agent): string {
  const words = verdicts.length > 0 ? `Verdicts: ${verdicts.map(({ verdict }) => verdict).join(', ')}.` : '';
  if (concludes) return `Ends every run with a conclusion. ${words || 'Any verdict, or none.'}`;
  if (offers_conclude) return `It may conclude, or else its last message is the finding. ${words}`.trim();
  return 'Its last message is the finding, with no verdict.';
}
