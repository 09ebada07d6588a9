import type { ReactNode } from 'react';
import { useNavigate, useParams } from 'react-router';
import { api, byName, useApi } from '../api/client.js';
import { DeleteButton } from '../forms/delete-button.js';
import { DeliveryTest } from '../settings/deliveries.js';
import { ActionButton, LinkButton } from '../ui/buttons.js';
import { Facts } from '../ui/facts.js';
import { EntryLinks } from '../ui/links.js';
import { LoadedPage, Page, Section } from '../ui/page.js';
import { Explanation } from './explanation.js';
import { Preview } from './preview.js';
import { conditionInWords, type Trigger } from './wording.js';

const BACK = ['/triggers', 'Triggers'] as const;

export default function TriggerPage(): ReactNode {
  const name = useParams().name!;
  const found = useApi('get', '/api/triggers/{name}', byName(name));
  return (
    <LoadedPage title={name} back={BACK} query={found}>
      {(trigger) => (
        <Page title={name} back={BACK} lead={trigger.description} actions={<Controls trigger={trigger} />}>
          <Details trigger={trigger} />
          <Explanation name={name} />
          <Preview trigger={() => name} />
          {trigger.notify.length > 0 && (
            <Section title="Who is told at once" about={trigger.notify.map(({ to }) => to).join(', ')}>
              <DeliveryTest of={{ trigger: name }} />
            </Section>
          )}
        </Page>
      )}
    </LoadedPage>
  );
}

function Details({ trigger }: { trigger: Trigger }): ReactNode {
  const agents = useApi('get', '/api/agents/builtin').data?.agents ?? [];
  const woken = agents.filter((agent) => agent.enabled && agent.trigger === trigger.name).map(({ name }) => name);
  return (
    <div className="card row apart">
      <Facts
        look="strip"
        facts={{
          'Fires when': conditionInWords(trigger),
          'Only events with': trigger.filters
            .map(({ field, op, value }) => `${field} ${op} ${String(value)}`)
            .join(' and '),
          Sources: <EntryLinks of="sources" names={trigger.sources} />,
          Cooldown: trigger.cooldown,
          Wakes: woken.length > 0 ? <EntryLinks of="agents" names={woken} /> : 'No agent',
        }}
      />
      <LinkButton to={`/new/agent?trigger=${trigger.name}`}>Add an agent</LinkButton>
    </div>
  );
}

function Controls({ trigger: { name, paused } }: { trigger: Trigger }): ReactNode {
  const navigate = useNavigate();
  const remove = async (): Promise<void> => {
    await api.DELETE('/api/triggers/{name}', byName(name));
    await navigate('/triggers');
  };
  return (
    <>
      <LinkButton to={`/triggers/${name}/edit`} look="primary">
        Edit
      </LinkButton>
      <ActionButton
        action={() => api.POST(paused ? '/api/triggers/{name}/resume' : '/api/triggers/{name}/pause', byName(name))}
      >
        {paused ? 'Resume' : 'Pause'}
      </ActionButton>
      <DeleteButton name={name} remove={remove}>
        <p>Its subscriptions go too. Its agents stay, with no trigger.</p>
      </DeleteButton>
    </>
  );
}
