import type { ReactNode } from 'react';
import { useApi } from '../api/client.js';
import { POLLED } from '../api/query-client.js';
import { excerpt } from '../events/event-list.js';
import { EntityLink, EventLink } from '../ui/links.js';
import { Loaded } from '../ui/loaded.js';
import { Empty } from '../ui/notice.js';
import { Section } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Ago } from '../ui/time.js';

const newest = (name: string): { params: { path: { name: string }; query: { limit: number } } } => ({
  params: { path: { name }, query: { limit: 25 } },
});

export function RecentEvents({ name }: { name: string }): ReactNode {
  const events = useApi('get', '/api/sources/{name}/events', newest(name), POLLED);
  return (
    <Section title="Recent events">
      <Loaded query={events}>
        {(rows) => (
          <Table
            label="Recent events"
            rows={rows}
            rowKey={({ id }) => id}
            empty={<Empty title="Nothing has arrived yet">The first event shows here within seconds.</Empty>}
            columns={{
              Event: ({ id, text }) => (
                <EventLink id={id} className="event-text clamp">
                  {excerpt(text)}
                </EventLink>
              ),
              Entity: ({ key, event_time }) => <EntityLink name={key} at={event_time} />,
              Type: ({ event_type }) => event_type,
              Received: ({ ingest_time }) => <Ago at={ingest_time} />,
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}

export function DeadLetters({ name }: { name: string }): ReactNode {
  const letters = useApi('get', '/api/sources/{name}/dead-letters', newest(name), POLLED);
  return (
    <Section title="Records that could not be read">
      <Loaded query={letters}>
        {({ items }) => (
          <Table
            label="Records that could not be read"
            rows={items}
            rowKey={(_, index) => index}
            empty={<p className="muted">None.</p>}
            columns={{
              Reason: ({ reason }) => reason,
              Record: ({ topic, partition, offset }) => `${topic}, partition ${partition}, offset ${offset}`,
              When: ({ created_at }) => <Ago at={created_at} />,
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
