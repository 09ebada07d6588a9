import type { ReactNode } from 'react';
import type { Schemas } from '../api/client.js';
import { Badge } from '../ui/badge.js';
import { Notice } from '../ui/notice.js';
import { PagedTable } from '../ui/table.js';

const EFFECTS = { reads: 'Reads', writes: 'Writes', destroys: 'May destroy' };

export function ToolList({ server, test }: { server: string; test: Schemas['McpServerTest'] }): ReactNode {
  if (!test.ok)
    return (
      <Notice tone="bad" title={`${server} did not answer`}>
        {test.error}
      </Notice>
    );
  return (
    <PagedTable
      label={`Tools of ${server}`}
      rows={test.tools}
      rowKey={({ name }) => name}
      empty={<Notice>{`${server} answers, and offers no tools.`}</Notice>}
      columns={{
        Tool: ({ name, description }) => (
          <>
            <code>{name}</code>
            <p className="muted small clamp">{description}</p>
          </>
        ),
        Effect: ({ effect }) => EFFECTS[effect],
        Approval: ({ asks }) => <Badge tone={asks ? 'warn' : 'plain'}>{asks ? 'Asks first' : 'Goes ahead'}</Badge>,
      }}
    />
  );
}
