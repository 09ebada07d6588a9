import type { ReactNode } from 'react';
import { useWatch } from 'react-hook-form';
import { Link } from 'react-router';
import { asksFirst } from '#libs/contracts';
import { byName, type Schemas, useApi } from '../../api/client.js';
import { COSTLY } from '../../api/query-client.js';
import { RadioField, TagsField } from '../../forms/choices.js';
import { ToolList } from '../../settings/tool-list.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import type { AgentValues } from '../save-agent.js';
import { APPROVALS } from '../wording.js';

export function ExternalTools(): ReactNode {
  const servers = useApi('get', '/api/mcp-servers').data?.servers ?? [];
  const names = useWatch<AgentValues, 'mcp_servers'>({ name: 'mcp_servers' }) ?? [];
  const chosen = servers.filter(({ name }) => names.includes(name));
  const hint = (
    <>
      With none, it only reads and concludes. Register one under{' '}
      <Link to="/settings/mcp-servers" target="_blank">
        Settings → MCP servers
      </Link>
      .
    </>
  );
  return (
    <Section title="External tools" className="card">
      <TagsField
        name="mcp_servers"
        label="MCP servers it may use"
        hint={hint}
        options={servers.map(({ name }) => name)}
      />
      {chosen.length > 0 && <RadioField name="approval" legend="Before it acts" options={APPROVALS} />}
      {chosen.map((server) => (
        <ServerTools key={server.name} server={server} />
      ))}
    </Section>
  );
}

function ServerTools({ server }: { server: Schemas['McpServer'] }): ReactNode {
  const [approval, allowed] = useWatch<AgentValues, ['approval', 'allowed_tools']>({
    name: ['approval', 'allowed_tools'],
  });
  const only = new Map(Object.entries(allowed ?? {})).get(server.name);
  const test = useApi('post', '/api/mcp-servers/{name}/test', byName(server.name), COSTLY);
  return (
    <Loaded query={test}>
      {(result) => {
        const tools = result.tools
          .filter(({ name }) => only?.includes(name) ?? true)
          .map((tool) => ({ ...tool, asks: asksFirst(approval!, server, tool) }));
        return <ToolList server={server.name} test={{ ...result, tools }} />;
      }}
    </Loaded>
  );
}
