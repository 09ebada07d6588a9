import type { ReactNode } from 'react';
import { useApi } from '../api/client.js';
import { formatInstant, formatLabels } from '../lib/format.js';
import { Code } from '../ui/code.js';
import { Dialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { EntityLink, EntryLinks } from '../ui/links.js';
import { Loaded } from '../ui/loaded.js';

export default function EventDialog({ id, onClose }: { id: number; onClose: () => void }): ReactNode {
  const event = useApi('get', '/api/events/{id}', { params: { path: { id } } });
  return (
    <Dialog drawer title={`Event #${id}`} onClose={onClose}>
      <Loaded query={event}>
        {({ key, source, type, at, ingested_at, trace_id, text, labels, numbers, payload }) => (
          <>
            <Facts
              look="strip"
              facts={{
                Entity: <EntityLink name={key} at={at} />,
                Source: <EntryLinks of="sources" names={[source]} />,
                Type: type,
                Happened: formatInstant(at),
                Received: formatInstant(ingested_at),
                Trace: trace_id && <code>{trace_id}</code>,
              }}
            />
            <Code value={text} copyLabel="Copy the text" />
            <Facts facts={{ Labels: <code>{formatLabels({ ...labels, ...numbers }) || 'none'}</code> }} />
            <h3>Raw payload</h3>
            <Code value={payload ?? null} copyLabel="Copy the payload" />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
