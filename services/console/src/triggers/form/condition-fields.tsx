import { type ReactNode, useState } from 'react';
import { useFormContext, useWatch } from 'react-hook-form';
import { AGGREGATES } from '#libs/contracts';
import { Radios } from '../../forms/choices.js';
import { SelectField, TextField } from '../../forms/fields.js';
import { LIST, NUMBER } from '../../forms/spellings.js';

/** By the key that tells each kind. */
export const KINDS = {
  predicate: {
    label: 'Threshold',
    hint: 'A count or a number crosses a line.',
    start: { aggregate: 'count' as const, predicate: '> 0', window: '5m' },
  },
  forecast: {
    label: 'Forecast',
    hint: 'A number is heading for a limit, as on a disk that fills.',
    start: { forecast: '', reaches: 100, within: '4h', window: '1h' },
  },
  absent_for: { label: 'Absence', hint: 'An entity goes silent.', start: { absent_for: '1h' } },
  cron: {
    label: 'Missed schedule',
    hint: 'A job does not report when it is due.',
    start: { cron: '0 2 * * *', timezone: 'UTC', grace: '30m' },
  },
  every: { label: 'Schedule', hint: 'At an interval, with a summary of it.', start: { every: '10m' } },
};
type Kind = keyof typeof KINDS;

export function ConditionFields({ numbers }: { numbers: string[] }): ReactNode {
  const { getValues, reset } = useFormContext();
  const [kind, setKind] = useState(() => Object.keys(KINDS).find((key) => getValues(`condition.${key}`)) as Kind);
  const choose = (chosen: string): void => {
    setKind(chosen as Kind);
    reset({ ...getValues(), condition: KINDS[chosen as Kind].start });
  };
  return (
    <>
      <Radios legend="Kind" value={kind} onChange={choose} options={KINDS} />
      <div key={kind} className="fields">
        <KindFields kind={kind} numbers={numbers} />
      </div>
      {(kind === 'absent_for' || kind === 'cron') && (
        <TextField
          name="condition.expect"
          label="Expected entities"
          spelling={LIST}
          hint="Timed from now, so that a job that never ran fires too."
        />
      )}
      {kind !== 'every' && (
        <TextField
          name="condition.per"
          label="Separately for each"
          spelling={LIST}
          hint="Labels that keep an entity's series apart, such as mountpoint."
        />
      )}
    </>
  );
}

function KindFields({ kind, numbers }: { kind: Kind; numbers: string[] }): ReactNode {
  const [aggregate, field] = useWatch<Record<string, string>>({ name: ['condition.aggregate', 'condition.field'] });
  switch (kind) {
    case 'predicate':
      return (
        <>
          <SelectField name="condition.aggregate" label="Aggregate" options={AGGREGATES} />
          {(field || (aggregate !== 'count' && aggregate !== 'rate')) && (
            <TextField name="condition.field" label="Number" suggestions={numbers} />
          )}
          <TextField name="condition.predicate" label="Comparison" placeholder="> 500" />
          <TextField name="condition.window" label="Window" />
          <TextField name="condition.for" label="Holding for" placeholder="0s" />
        </>
      );
    case 'forecast':
      return (
        <>
          <TextField name="condition.forecast" label="Number" suggestions={numbers} placeholder="used_pct" />
          <TextField name="condition.reaches" label="Reaches" spelling={NUMBER} />
          <TextField name="condition.within" label="Within" />
          <TextField name="condition.window" label="Trend over" />
        </>
      );
    case 'absent_for':
      return <TextField name="condition.absent_for" label="Silent for" />;
    case 'cron':
      return (
        <>
          <TextField name="condition.cron" label="Crontab line" mono />
          <TextField name="condition.timezone" label="Time zone" suggestions={Intl.supportedValuesOf('timeZone')} />
          <TextField name="condition.grace" label="Grace" />
        </>
      );
    case 'every':
      return (
        <>
          <TextField name="condition.every" label="Every" />
          <TextField name="condition.summary_by" label="Summarize by" spelling={LIST} placeholder="service" />
        </>
      );
  }
}
