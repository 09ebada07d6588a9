import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/client.js';
import { useProject } from '../app/project.js';
import { formatCost, formatNumber } from '../lib/format.js';
import { RunStatus } from '../runs/run-status.js';
import { LinkButton } from '../ui/buttons.js';
import { EntryLinks } from '../ui/links.js';
import { Loaded } from '../ui/loaded.js';
import { Empty } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { PagedTable } from '../ui/table.js';
import { Ago } from '../ui/time.js';
import { AgentState } from './agent-state.js';

export default function AgentsPage(): ReactNode {
  const list = useApi('get', '/api/agents/builtin', { params: { query: { project: useProject() } } });
  const add = (
    <LinkButton to="/new/agent" look="primary">
      Add an agent
    </LinkButton>
  );
  return (
    <Page title="Agents" lead="An agent is a prompt attached to a trigger." actions={add}>
      <Loaded query={list}>
        {({ agents }) => (
          <PagedTable
            label="Agents"
            rows={agents}
            rowKey={({ name }) => name}
            empty={
              <Empty title="No agents yet">Start from a preset. An agent also works without a model, by rules.</Empty>
            }
            columns={{
              Agent: (agent) => (
                <>
                  <EntryLinks of="agents" names={[agent.name]} />
                  <p className="muted small">{agent.verdicts.map(({ verdict }) => verdict).join(', ')}</p>
                </>
              ),
              State: (agent) => <AgentState agent={agent} />,
              Trigger: ({ trigger }) => trigger && <EntryLinks of="triggers" names={[trigger]} />,
              'Last run': ({ last_run }) =>
                last_run ? (
                  <span className="meta">
                    <RunStatus status={last_run.status} />
                    <Link to={`/runs/${last_run.id}`}>
                      <Ago at={last_run.created_at} />
                    </Link>
                  </span>
                ) : (
                  <Ago at={null} />
                ),
              Runs: ({ stats }) => formatNumber(stats.runs),
              Cost: ({ stats }) => formatCost(stats.cost_usd),
            }}
          />
        )}
      </Loaded>
    </Page>
  );
}
