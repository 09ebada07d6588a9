import { FINDINGS_SOURCE, formatDuration, type NewEvent } from '#libs/contracts';
import { entityLabelsOf, type Finding } from '#libs/store';
import { subjectOf, timeOf } from '../notices/wording.js';
import type { Action } from './actions.js';

export type ClearedFinding = Finding & { cleared_why: string | null };

export function clearingEvent(finding: ClearedFinding, actions: Action[]): NewEvent {
  const { id, key, trigger, project, headline, created_at, cleared_why } = finding;
  const cleared_at = finding.cleared_at!;
  const gap = cleared_at.getTime() - created_at.getTime();
  const when = `${timeOf(cleared_at)}, ${formatDuration(gap)} ${gap < 0 ? 'before' : 'after'} the finding "${headline}"`;
  const done = actions.map(({ at, text }) => `- ${timeOf(at)}: ${text}`);
  return {
    source: FINDINGS_SOURCE,
    kind: 'record',
    type: 'cleared',
    key,
    project,
    labels: entityLabelsOf(finding),
    text: [
      `The condition of ${trigger} cleared for ${subjectOf(finding)} at ${when}. ${cleared_why ?? ''}`.trim(),
      ...(done.length > 0 ? ['Done before it cleared:', ...done] : ['No action was recorded in between.']),
    ].join('\n'),
    payload: JSON.stringify({ finding_id: id, trigger, cleared_at, actions }),
  };
}
