import type { Catalog, Stamped, Trigger } from '#libs/contracts';
import { Forecast } from './forecast/forecast.js';
import { keyLabelOf, ruleOf } from './rule.js';
import { Schedule } from './schedule/schedule.js';
import { Silence } from './silence/silence.js';
import { Threshold } from './threshold/threshold.js';

export type Check = Threshold | Silence | Forecast | Schedule;

/** A trigger's condition, ready to judge. Throws if it cannot be judged. */
export function checkOf(catalog: Catalog, trigger: Stamped<Trigger>): Check {
  const { condition } = trigger;
  const rule = ruleOf(catalog, trigger);
  if ('every' in condition) return new Schedule(rule, condition, keyLabelOf(catalog, trigger) ?? 'key_value');
  if ('forecast' in condition) return new Forecast(rule, condition);
  return 'aggregate' in condition ? new Threshold(rule, condition) : new Silence(rule, condition);
}
