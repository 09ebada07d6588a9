import type { ReactNode } from 'react';
import { providerIdSchema, providerInputSchema } from '#libs/contracts';
import { api, bodyOf, byId, type Schemas, useApi } from '../api/client.js';
import { useMay } from '../app/caller.js';
import { CheckField } from '../forms/choices.js';
import { DeleteButton } from '../forms/delete-button.js';
import { SelectField, TextField } from '../forms/fields.js';
import { FormDialog } from '../forms/form.js';
import { given } from '../forms/resolver.js';
import { NUMBER } from '../forms/spellings.js';
import { Trial } from '../forms/trial.js';
import { Badge } from '../ui/badge.js';
import { DialogButton } from '../ui/buttons.js';
import { Facts } from '../ui/facts.js';
import { Loaded } from '../ui/loaded.js';
import { Empty, Notice } from '../ui/notice.js';
import { Section } from '../ui/page.js';

type Provider = Schemas['Provider'];
type Values = Schemas['ProviderInput'] & { id: string };

const APIS = [
  ['anthropic', 'Anthropic'],
  ['openai', 'OpenAI, or compatible (Ollama, vLLM, llama.cpp)'],
] as const;

export function Providers(): ReactNode {
  const list = useApi('get', '/api/settings/providers');
  const add = (
    <DialogButton look="primary" dialog={(close) => <ProviderDialog close={close} />}>
      Add a provider
    </DialogButton>
  );
  return (
    <Section title="Model providers" about="The models that agents ask." actions={add}>
      <Loaded query={list}>
        {({ providers }) =>
          providers.length > 0 ? (
            providers.map((provider) => <ProviderCard key={provider.id} provider={provider} />)
          ) : (
            <Empty title="No model provider">
              Until there is one, only agents that write findings by rules can run.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function ProviderCard({ provider }: { provider: Provider }): ReactNode {
  const { id, origin } = provider;
  const controls = origin === 'stored' && (
    <>
      <DialogButton dialog={(close) => <ProviderDialog stored={provider} close={close} />}>Edit</DialogButton>
      <DeleteButton name={id} remove={() => api.DELETE('/api/settings/providers/{id}', byId(id))}>
        <p>The runs of agents that name it will fail.</p>
      </DeleteButton>
    </>
  );
  return (
    <article className="card stack tight" aria-label={id}>
      <h3>
        {id} {provider.default && <Badge tone="accent">default</Badge>}
      </h3>
      <Facts
        look="strip"
        facts={{
          Model: provider.model,
          API: provider.api,
          'Base URL': provider.base_url && <code>{provider.base_url}</code>,
          Key: provider.key_configured ? 'Set' : 'None',
          'Set in': origin === 'stored' ? 'The console' : 'The environment',
        }}
      />
      {useMay('admin') && (
        <Trial
          label="Test"
          run={() => bodyOf(api.POST('/api/settings/providers/{id}/test', byId(id)))}
          beside={controls}
        >
          {({ ok, model, calls_tools, error }) => (
            <Notice tone={!ok ? 'bad' : calls_tools ? 'good' : 'warn'}>
              {error ??
                `${model} answers, and ${calls_tools ? 'calls tools' : 'did not call a tool, which agents need'}.`}
            </Notice>
          )}
        </Trial>
      )}
    </article>
  );
}

function valuesOf({ origin, key_configured, ...provider }: Provider): Values {
  return given(provider) as Values;
}

function ProviderDialog({ stored, close }: { stored?: Provider; close: () => void }): ReactNode {
  return (
    <FormDialog<Values>
      title={stored ? `Edit ${stored.id}` : 'Add a model provider'}
      submit="Save"
      schema={providerInputSchema.extend({ id: providerIdSchema })}
      initial={stored ? valuesOf(stored) : { id: '', api: 'anthropic' }}
      save={({ id, ...values }) => api.PUT('/api/settings/providers/{id}', { ...byId(id), body: given(values) })}
      close={close}
    >
      <TextField name="id" label="Name" readOnly={Boolean(stored)} placeholder="anthropic" />
      <SelectField name="api" label="Kind" options={APIS} />
      <TextField name="base_url" label="Base URL" hint="Blank: the vendor's own." />
      <TextField
        name="api_key"
        label="API key"
        type="password"
        hint={stored?.key_configured && 'Blank keeps the stored key, unless the base URL changes.'}
      />
      <div className="fields">
        <TextField name="model" label="Model" hint="For agents that name none." />
        <TextField name="context_tokens" label="Context in tokens" spelling={NUMBER} hint="For a small local model." />
      </div>
      <CheckField name="default" label="Use it for agents that name no provider" />
    </FormDialog>
  );
}
