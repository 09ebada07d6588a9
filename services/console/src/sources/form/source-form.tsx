import type { ReactNode } from 'react';
import { useFormContext } from 'react-hook-form';
import { useNavigate } from 'react-router';
import { DEFAULT_PROJECT, plural, sourceSchema } from '#libs/contracts';
import { api, bodyOf, byName, type Schemas } from '../../api/client.js';
import { useProject } from '../../app/project.js';
import { CheckField, TagsField } from '../../forms/choices.js';
import { SelectField, TextField } from '../../forms/fields.js';
import { Form } from '../../forms/form.js';
import { Folded, Rows } from '../../forms/groups.js';
import { useProjectNames } from '../../forms/project-field.js';
import { given } from '../../forms/resolver.js';
import { Trial } from '../../forms/trial.js';
import { Code } from '../../ui/code.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/page.js';
import type { Source } from '../source-health.js';
import { ConfigFields } from './config-fields.js';

type Values = Schemas['SourceInput'];

interface Props {
  connector: string;
  info: Schemas['Connector'];
  stored?: Source;
}

/** A webhook's events could be anything, so its form starts with a label that names the entity. */
const WEBHOOK = { labels: [{ name: 'service', field: 'service', primary: true }] };

function valuesOf({ name, connector, poll, config, stale_after, on_demand, project_names }: Source): Values {
  return { name, connector, poll, config, stale_after, on_demand, projects: project_names };
}

export function SourceForm({ connector, info, stored }: Props): ReactNode {
  const navigate = useNavigate();
  const projects = useProjectNames();
  const project = useProject() ?? DEFAULT_PROJECT;
  const blank = {
    name: '',
    connector,
    poll: info.poll ?? undefined,
    config: connector === 'webhook' ? WEBHOOK : {},
    projects: [project],
  };
  const save = async (values: Values): Promise<void> => {
    // A blank one is sent, since one that is left out keeps its stored value.
    const body = { stale_after: '', ...given(values) };
    if (stored) await api.PUT('/api/sources/{name}', { ...byName(stored.name), body });
    else await api.POST('/api/sources', { body });
    await navigate(`/sources/${values.name}`);
  };
  const cancel = stored ? `/sources/${stored.name}` : '/sources';
  return (
    <Form<Values>
      schema={sourceSchema}
      initial={stored ? valuesOf(stored) : blank}
      save={save}
      submit="Save"
      cancel={cancel}
    >
      <Section title="Settings" className="card">
        <div className="fields">
          <TextField name="name" label="Name" readOnly={Boolean(stored)} />
          {info.mode === 'poll' && <TextField name="poll" label="Poll every" />}
        </div>
        <ConfigFields path="config" schema={info.schema} except="labels" />
        {projects.length > 1 && <TagsField name="projects" label="Projects that read it" options={projects} />}
        <Folded title="Advanced" names={['stale_after']}>
          <TextField
            name="stale_after"
            label="Stale after"
            hint="How long it may fail, lag or be silent before it is reported as broken."
          />
        </Folded>
      </Section>
      <Labels />
      {(info.mode === 'poll' || info.mode === 'stream') && <Checks discover={info.discover} />}
    </Form>
  );
}

function Labels(): ReactNode {
  return (
    <Section
      title="Labels"
      className="card"
      about="Name the entity by the same label in every source, and their events share one timeline."
    >
      <Rows name="config.labels" noun="label" blank={{ name: '', field: '' }} most={100}>
        {(row) => (
          <>
            <TextField name={`${row}.name`} label="Label" />
            <TextField name={`${row}.field`} label="From the field" />
            <SelectField
              name={`${row}.type`}
              label="Type"
              options={[
                ['string', 'Text'],
                ['number', 'Number'],
              ]}
            />
            <CheckField name={`${row}.primary`} label="Names the entity" />
          </>
        )}
      </Rows>
    </Section>
  );
}

function Checks({ discover }: { discover: boolean }): ReactNode {
  const { getValues, reset } = useFormContext<Values>();
  const test = (): Promise<Schemas['SourceTest']> => {
    const values = given(getValues());
    return bodyOf(api.POST('/api/sources/test', { body: { ...values, name: values.name ?? 'trial' } }));
  };
  const suggest = async (): Promise<string> => {
    const values = getValues();
    const body = { connector: values.connector, config: given(values.config) };
    const { summary, proposed_config } = await bodyOf(api.POST('/api/sources/discover', { body }));
    reset({ ...values, config: { ...values.config, ...proposed_config } });
    return summary;
  };
  return (
    <Section title="Try it" className="card" about="Nothing is stored.">
      {discover && (
        <Trial label="Suggest settings" run={suggest}>
          {(summary) => <Notice>{summary}</Notice>}
        </Trial>
      )}
      <Trial label="Test" run={test}>
        {({ ok, error, note, events = 0, keys = [], sample = [] }) => (
          <>
            <Notice tone={ok ? 'good' : 'bad'}>
              {error ??
                note ??
                `It read ${plural(events, 'event')}${keys.length > 0 ? `, about ${keys.join(', ')}` : ''}.`}
            </Notice>
            {sample.length > 0 && <Code value={sample.join('\n')} />}
          </>
        )}
      </Trial>
    </Section>
  );
}
