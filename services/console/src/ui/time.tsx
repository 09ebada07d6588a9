import { type ReactNode, useEffect, useState } from 'react';
import { formatAge, formatInstant } from '../lib/format.js';

export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 15_000);
    return () => clearInterval(timer);
  }, []);
  return now;
}

export function Ago({ at }: { at: string | null }): ReactNode {
  const now = useNow();
  if (!at) return <span className="muted">never</span>;
  return <Time at={at} format={() => formatAge(at, now)} />;
}

export function Time({ at, format }: { at: string; format: (at: string) => string }): ReactNode {
  return (
    <time dateTime={at} title={formatInstant(at)}>
      {format(at)}
    </time>
  );
}
