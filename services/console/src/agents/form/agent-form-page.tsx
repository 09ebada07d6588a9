import type { ReactNode } from 'react';
import { useFormContext, useWatch } from 'react-hook-form';
import { useNavigate, useParams } from 'react-router';
import { z } from 'zod';
import { agentSchema, DEFAULT_PROJECT, RULES_PROVIDER } from '#libs/contracts';
import { type Schemas, useApi } from '../../api/client.js';
import { useProject } from '../../app/project.js';
import { CheckField } from '../../forms/choices.js';
import { FieldFrame, OptionList, SelectField, TextField } from '../../forms/fields.js';
import { Form } from '../../forms/form.js';
import { ProjectField } from '../../forms/project-field.js';
import { useAddress } from '../../lib/address.js';
import { Loaded } from '../../ui/loaded.js';
import { Notice } from '../../ui/notice.js';
import { Page, Section } from '../../ui/page.js';
import { type AgentValues, saveAgent, valuesOf } from '../save-agent.js';
import { Advanced } from './advanced.js';
import { ExternalTools } from './external-tools.js';
import { HowItEnds } from './how-it-ends.js';

/** `allowed_tools` is not edited here, and follows the chosen servers as the agent is saved. */
const formSchema = z.preprocess(({ allowed_tools, ...values }: AgentValues) => values, agentSchema);

export default function AgentFormPage(): ReactNode {
  const { name } = useParams();
  const navigate = useNavigate();
  const list = useApi('get', '/api/agents/builtin');
  const blank: AgentValues = {
    name: '',
    prompt: '',
    trigger: useAddress().query.trigger,
    project: useProject() ?? DEFAULT_PROJECT,
    enabled: true,
    approval: 'destructive',
    mcp_servers: [],
  };
  const back = name ? `/agents/${name}` : '/agents';
  return (
    <Page title={name ? `Edit ${name}` : 'Add an agent'} back={[back, name ?? 'Agents']}>
      <Loaded query={list} fresh>
        {({ agents, presets, providers, default_provider }) => {
          const stored = agents.find((agent) => agent.name === name);
          if (name && !stored) return <Notice tone="bad">{`There is no agent "${name}".`}</Notice>;
          const save = (values: AgentValues): Promise<void> =>
            saveAgent(values, stored).then(() => navigate(`/agents/${values.name}`));
          const initial = stored ? valuesOf(stored) : { ...blank, provider: default_provider ? '' : RULES_PROVIDER };
          return (
            <Form schema={formSchema} initial={initial} save={save} submit="Save" cancel={back}>
              <Job
                isNew={!stored}
                presets={presets}
                providers={providers.map(({ id }) => id)}
                fallback={default_provider}
              />
              <HowItEnds others={agents.map((agent) => agent.name).filter((other) => other !== name)} />
              <ExternalTools />
              <Advanced stored={stored} />
            </Form>
          );
        }}
      </Loaded>
    </Page>
  );
}

interface JobProps {
  isNew: boolean;
  presets: Schemas['Preset'][];
  providers: string[];
  fallback: string | null;
}

function Job({ isNew, presets, providers, fallback }: JobProps): ReactNode {
  const triggers = useApi('get', '/api/triggers').data?.map(({ name }) => name) ?? [];
  const [trigger, provider] = useWatch<AgentValues, ['trigger', 'provider']>({ name: ['trigger', 'provider'] });
  const byRules = provider === RULES_PROVIDER;
  return (
    <Section title="The job" className="card">
      <div className="fields">
        <TextField name="name" label="Name" readOnly={!isNew} placeholder="disk-first-look" />
        <SelectField
          name="trigger"
          label="Trigger"
          options={[['', 'None: a handoff or a person starts it'], ...triggers]}
        />
        <ProjectField />
      </div>
      {trigger && <CheckField name="enabled" label="Enabled" hint="Each firing of the trigger wakes it." />}
      <Presets presets={presets} />
      <TextField
        name="prompt"
        label="Prompt"
        rows={7}
        hint="Describe only the job. Firstlook adds the evidence and the instructions for its tools."
      />
      <div className="fields">
        <SelectField
          name="provider"
          label="Provider"
          hint={byRules && 'It writes the finding from the evidence alone, and asks no model.'}
          options={[
            ['', `Default (${fallback ?? 'none is set'})`],
            ...providers,
            [RULES_PROVIDER, 'Rules, with no model'],
          ]}
        />
        {!byRules && <TextField name="model" label="Model" placeholder="The provider's default" />}
      </div>
    </Section>
  );
}

function Presets({ presets }: Pick<JobProps, 'presets'>): ReactNode {
  const { setValue } = useFormContext<AgentValues>();
  const prompt = useWatch<AgentValues, 'prompt'>({ name: 'prompt' });
  const apply = (id: string): void => {
    const preset = presets.find((each) => each.id === id);
    if (!preset) return;
    setValue('prompt', preset.prompt, { shouldValidate: true });
    setValue('concludes', preset.concludes);
    setValue('verdicts', preset.verdicts);
  };
  return (
    <FieldFrame label="Preset" hint="Fills in the prompt and how it ends.">
      {(control) => (
        <select
          {...control}
          value={presets.find((each) => each.prompt === prompt)?.id ?? ''}
          onChange={({ target }) => apply(target.value)}
        >
          <OptionList options={[['', 'Your own words'], ...presets.map(({ id, label }) => [id, label] as const)]} />
        </select>
      )}
    </FieldFrame>
  );
}
