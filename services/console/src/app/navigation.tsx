import { Bot, Inbox, ListChecks, SlidersHorizontal, Telescope } from 'lucide-react';
import type { ReactNode } from 'react';
import { NavLink } from 'react-router';
import { useSeesAll } from './caller.js';

const ENTRIES = [
  { to: '/', label: 'Overview', Icon: Inbox },
  { to: '/explore', label: 'Explore', Icon: Telescope },
  { to: '/agents', label: 'Agents', Icon: Bot },
  { to: '/runs', label: 'Runs', Icon: ListChecks },
  { to: '/setup', label: 'Advanced setup', Icon: SlidersHorizontal },
];

const SETUP = { '/sources': 'Sources', '/triggers': 'Triggers', '/settings': 'Settings' };

export function Navigation(): ReactNode {
  const entries = useSeesAll() ? ENTRIES : ENTRIES.slice(0, 1);
  return (
    <nav className="navigation" aria-label="Main">
      <ul>
        {entries.map(({ to, label, Icon }) => (
          <li key={to}>
            <NavLink to={to}>
              <Icon />
              {label}
            </NavLink>
            {to === '/setup' && (
              <ul>
                {Object.entries(SETUP).map(([path, name]) => (
                  <li key={path}>
                    <NavLink to={path}>{name}</NavLink>
                  </li>
                ))}
              </ul>
            )}
          </li>
        ))}
      </ul>
    </nav>
  );
}
