import type { Condition } from '#libs/contracts';
import type { Schemas } from '../api/client.js';

export type Trigger = Schemas['Trigger'];

export function conditionInWords(trigger: Trigger): string {
  const condition = trigger.condition as Condition;
  if ('every' in condition) return `Every ${condition.every}`;
  if ('absent_for' in condition) return `Nothing arrives for ${condition.absent_for}`;
  if ('cron' in condition) return `Nothing arrives when "${condition.cron}" is due (${condition.timezone ?? 'UTC'})`;
  if ('forecast' in condition)
    return `${condition.forecast} will reach ${condition.reaches} within ${condition.within}`;
  const { aggregate, field, predicate, window } = condition;
  return `${aggregate}${field ? ` of ${field}` : ''} ${predicate} over ${window}${condition.for ? `, for ${condition.for}` : ''}`;
}
