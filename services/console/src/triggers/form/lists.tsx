import { type ReactNode, useEffect } from 'react';
import { useFormContext, useWatch } from 'react-hook-form';
import type { FilterOp } from '#libs/contracts';
import { SelectField, TextField } from '../../forms/fields.js';
import { Rows } from '../../forms/groups.js';
import { LIST } from '../../forms/spellings.js';
import { Section } from '../../ui/page.js';

const OPS: Record<FilterOp, string> = {
  eq: 'is',
  neq: 'is not',
  contains: 'contains',
  in: 'is one of',
  gt: 'is above',
  gte: 'is at least',
  lt: 'is below',
  lte: 'is at most',
};

export function Filters({ labels }: { labels: string[] }): ReactNode {
  return (
    <Rows name="filters" noun="filter" blank={{ field: '', op: 'eq', value: '' }} most={50}>
      {(row) => <Filter row={row} labels={labels} />}
    </Rows>
  );
}

function Filter({ row, labels }: { row: string; labels: string[] }): ReactNode {
  const isList = useWatch({ name: `${row}.op` }) === 'in';
  const { getValues, setValue } = useFormContext();
  useEffect(() => {
    const value: unknown = getValues(`${row}.value`);
    if (isList !== Array.isArray(value))
      setValue(`${row}.value`, isList ? LIST.read(String(value)) : LIST.write(value));
  }, [isList, row, getValues, setValue]);
  return (
    <>
      <TextField name={`${row}.field`} label="Label" suggestions={[...new Set([...labels, 'event_type', 'text'])]} />
      <SelectField name={`${row}.op`} label="Test" options={Object.entries(OPS)} />
      <TextField
        name={`${row}.value`}
        label="Value"
        spelling={isList ? LIST : undefined}
        hint={isList && 'Separated by commas.'}
      />
    </>
  );
}

const TARGETS = { Slack: { to: 'slack' }, PagerDuty: { to: 'pagerduty' }, webhook: { to: 'webhook' } };

export function Notify(): ReactNode {
  return (
    <Section
      title="Who is told at once"
      className="card"
      about="The firing goes out whatever the model does. The finding and the recovery follow it."
    >
      <Rows name="notify" noun="target" blanks={TARGETS}>
        {(row) => <Target row={row} />}
      </Rows>
    </Section>
  );
}

function Target({ row }: { row: string }): ReactNode {
  const to = useWatch<Record<string, string>>({ name: `${row}.to` });
  if (to === 'slack') {
    return (
      <>
        <TextField name={`${row}.channel`} label="Slack channel id" placeholder="C0123ABCD" />
        <TextField name={`${row}.token`} label="Bot token" type="password" hint="Blank: the instance's." />
        <TextField name={`${row}.url`} label="Or an incoming webhook" type="password" />
      </>
    );
  }
  if (to === 'pagerduty') {
    return (
      <>
        <TextField name={`${row}.routing_key`} label="PagerDuty routing key" type="password" />
        <SelectField name={`${row}.severity`} label="Severity" options={['critical', 'error', 'warning', 'info']} />
      </>
    );
  }
  return (
    <>
      <TextField name={`${row}.url`} label="Webhook URL" />
      <TextField name={`${row}.token`} label="Bearer token" type="password" />
    </>
  );
}
