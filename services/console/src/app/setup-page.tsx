import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Page } from '../ui/page.js';
import { useProject } from './project.js';

const PLACES = [
  ['/sources', 'Sources', 'Where logs, metrics, alerts and deploys come from, and whether each is healthy.'],
  ['/triggers', 'Triggers', 'The conditions that wake an agent or page someone, and why each is quiet.'],
  ['/agents', 'Agents', 'What takes the first look, how it ends, and which tools it may use.'],
  ['/settings', 'Settings', 'MCP servers, credentials, model providers, API keys, projects, mutes and the catalog.'],
] as const;

export default function SetupPage(): ReactNode {
  return (
    <Page title="Advanced setup" lead={useProject() ?? 'A source feeds a trigger, and a trigger wakes an agent.'}>
      <ul className="tiles">
        {PLACES.map(([to, name, about]) => (
          <li key={to} className="card tile">
            <Link to={to}>{name}</Link>
            <p className="muted">{about}</p>
          </li>
        ))}
      </ul>
    </Page>
  );
}
