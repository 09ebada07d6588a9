import { Cron } from 'croner';
import { z } from 'zod';
import { durationAtLeast, durationSchema, labelValueSchema, windowSchema } from '../basics/index.js';
import { parsePredicate } from './predicate.js';
import { asList, lowerCased, fieldNameSchema, withoutBlanks } from './spellings.js';

export const AGGREGATES = ['count', 'sum', 'avg', 'max', 'min', 'any', 'p50', 'p95', 'p99', 'rate'] as const;
export type Aggregate = (typeof AGGREGATES)[number];

function labelList(most: number): z.ZodType<string[]> {
  return z.preprocess(asList, z.array(fieldNameSchema).max(most));
}

const summarySchema = z.strictObject({
  by_entity: z.boolean().optional().describe('Adds a table of the entities that changed most.'),
  baseline: z.int().min(0).max(48).optional().describe('Compares with the average of this many earlier intervals.'),
  min_count: z.int().min(0).max(100_000).optional().describe('Leaves out rows with fewer events.'),
  numbers: labelList(5).optional().describe('Number labels whose average and maximum are compared.'),
  examples: z.int().min(0).max(5).optional().describe('Lines shown for each value that rose.'),
  findings: durationSchema.optional().describe('Lists the findings of this much time.'),
});
export type SummaryOptions = z.infer<typeof summarySchema>;

export const RICH_SUMMARY: SummaryOptions = { by_entity: true, baseline: 6, min_count: 5, examples: 2, findings: '6h' };

function summaryFault({ input }: { input?: unknown }): string {
  const [issue] = summarySchema.safeParse(input).error?.issues ?? [];
  return issue?.path.length ? `${issue.path.join('.')}: ${issue.message}` : 'must be "rich" or a map of options';
}

const fields = {
  aggregate: z
    .preprocess(lowerCased, z.enum(AGGREGATES, { error: `must be one of ${AGGREGATES.join(', ')}` }))
    .describe('Threshold: what is computed over the window. rate is events a second; any is max.'),
  field: fieldNameSchema.describe('Threshold: the number label. Not needed for count and rate.'),
  predicate: z
    .string({ error: 'must be a quoted comparison, such as "> 500"' })
    .refine(parsePredicate, 'must be one of >=, <=, ==, > or <, then a number, such as "> 500"')
    .describe('Threshold: the comparison, such as "> 500".'),
  window: windowSchema.describe('Threshold and forecast: the span of event time that is judged.'),
  for: durationSchema.describe('Threshold: how long the predicate must hold before the trigger fires.'),
  group_by: labelList(10).describe('Labels that make up the firing key, in place of the entity.'),
  per: labelList(10).describe("Labels that keep an entity's series apart, such as mountpoint."),
  absent_for: windowSchema.describe('Absence: fires when an entity sends nothing for this long.'),
  cron: z.string().trim().max(200).describe('Missed schedule: when an event is due, as a crontab line.'),
  timezone: z
    .string()
    .trim()
    .refine(isTimeZone, 'must be an IANA time zone, such as Europe/Berlin or UTC')
    .describe('Missed schedule: the time zone of cron. Default UTC.'),
  grace: windowSchema.describe('Missed schedule: how long after the due time the event may come. Default 5m.'),
  expect: z
    .preprocess(asList, z.array(labelValueSchema.pipe(z.string().regex(/^[^\0]{1,512}$/, 'must name an entity'))))
    .describe('Absence and missed schedule: entities that are timed from now on, even if they never send.'),
  forecast: fieldNameSchema.describe('Forecast: the number label whose trend is followed.'),
  reaches: z.number({ error: 'must be a number' }).describe('Forecast: the limit, above or below the value.'),
  within: windowSchema.describe('Forecast: fires when the limit is at most this far away.'),
  every: durationAtLeast('60s').describe('Schedule: the interval.'),
  summary_by: labelList(5).describe('Schedule: labels that each get a table. Default: the entity.'),
  summary: z
    .preprocess(
      (value) => withoutBlanks(lowerCased(value)),
      z.union([summarySchema, z.literal('rich')], { error: summaryFault }),
    )
    .describe('Schedule: "rich", or a map of the parts to add.'),
};
const everyKey = z.strictObject(fields).partial();

type Fields = z.infer<z.ZodObject<typeof fields>>;
type Keys<Needed extends keyof Fields, Optional extends keyof Fields> = Pick<Fields, Needed> &
  Partial<Pick<Fields, Optional>>;

export type ThresholdCondition = Keys<'aggregate' | 'predicate' | 'window', 'field' | 'for' | 'group_by' | 'per'>;
export type AbsenceCondition = Keys<'absent_for', 'expect' | 'group_by' | 'per'>;
export type CronCondition = Keys<'cron', 'timezone' | 'grace' | 'expect' | 'group_by' | 'per'>;
export type ForecastCondition = Keys<'forecast' | 'reaches' | 'within', 'window' | 'group_by' | 'per'>;
export type ScheduleCondition = Keys<'every', 'summary_by' | 'summary'>;
/** Narrow it with `'every' in condition` and the like. */
export type Condition = ThresholdCondition | AbsenceCondition | CronCondition | ForecastCondition | ScheduleCondition;

interface Kind {
  title: string;
  /** The first one tells the kind. */
  needs: (keyof Fields)[];
  takes: (keyof Fields)[];
  /** What Tares accepts and ignores here. */
  ignores?: (keyof Fields)[];
}

const SERIES = ['group_by', 'per'] as const;
const KINDS: Kind[] = [
  {
    title: 'a schedule',
    needs: ['every'],
    takes: ['summary_by', 'summary'],
    ignores: ['aggregate', 'field', 'predicate', 'window', 'group_by'],
  },
  { title: 'an absence', needs: ['absent_for'], takes: ['expect', ...SERIES] },
  { title: 'a missed schedule', needs: ['cron'], takes: ['timezone', 'grace', 'expect', ...SERIES] },
  { title: 'a forecast', needs: ['forecast', 'reaches', 'within'], takes: ['window', ...SERIES] },
  {
    title: 'a threshold',
    needs: ['aggregate', 'predicate', 'window'],
    takes: ['field', 'for', ...SERIES],
    ignores: ['summary_by', 'summary'],
  },
];

/** One object rather than a union, so that a refusal can name the field that is wrong. */
export const conditionSchema = z.preprocess(
  (value) => withoutIgnored(withoutBlanks(value)),
  everyKey.superRefine((condition, context) => {
    for (const [key, message] of faults(condition)) context.addIssue({ code: 'custom', path: key, message });
  }),
) as unknown as z.ZodType<Condition>;

function kindOf(condition: object): Kind | undefined {
  return KINDS.find(({ needs }) => needs[0]! in condition);
}

function withoutIgnored(value: unknown): unknown {
  const ignored: string[] | undefined = kindOf(Object(value) as object)?.ignores;
  return ignored
    ? Object.fromEntries(Object.entries(value as object).filter(([key]) => !ignored.includes(key)))
    : value;
}

function* faults(condition: Partial<Fields>): Generator<[string[], string]> {
  const kind = kindOf(condition);
  if (!kind) {
    const choices = KINDS.map(({ title, needs }) => `${needs[0]} (${title})`);
    yield [[], `needs one of ${choices.reverse().join(', ')}`];
    return;
  }
  const allowed: string[] = [...kind.needs, ...kind.takes];
  for (const key of kind.needs.filter((key) => !(key in condition))) yield [[key], `is required for ${kind.title}`];
  for (const key of Object.keys(condition).filter((key) => !allowed.includes(key))) {
    yield [[key], `does not apply to ${kind.title}, which takes ${allowed.join(', ')}`];
  }
  const { aggregate, field, cron, expect, group_by = [] } = condition;
  if (aggregate && !field && aggregate !== 'count' && aggregate !== 'rate') {
    yield [['field'], `is required for the aggregate ${aggregate}`];
  }
  if (expect?.length && group_by.some((label) => label !== 'key_value')) {
    yield [['expect'], 'names entities, so it cannot be combined with group_by; use per'];
  }
  if (cron !== undefined && !isCron(cron)) {
    yield [['cron'], 'must be a crontab line that comes due (minute hour day month weekday), such as "0 2 * * *"'];
  }
}

function isCron(line: string): boolean {
  try {
    // The library would read a text with a colon as one date.
    return !line.includes(':') && new Cron(line, { utcOffset: 0 }).nextRun() !== null;
  } catch {
    return false;
  }
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}
