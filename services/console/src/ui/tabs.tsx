import type { ReactNode } from 'react';
import { Link } from 'react-router';

export interface Tab {
  to: string;
  label: string;
  current: boolean;
}

/** Each tab has an address of its own, so they are links. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.label} to={tab.to} aria-current={tab.current ? 'page' : undefined} preventScrollReset>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}
