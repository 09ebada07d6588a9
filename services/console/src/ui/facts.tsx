import type { ReactNode } from 'react';

/** Names and values. One without a value is left out. */
export function Facts({ facts, look = '' }: { facts: Record<string, ReactNode>; look?: 'strip' | '' }): ReactNode {
  const given = Object.entries(facts).filter(([, value]) => Boolean(value) || value === 0);
  if (given.length === 0) return null;
  return (
    <dl className={`facts ${look}`}>
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
