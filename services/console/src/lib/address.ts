import { useSearchParams } from 'react-router';

type Changes = Record<string, string | null | undefined>;

export interface Address {
  /** The query's values. A blank one counts as absent. */
  query: Record<string, string | undefined>;
  /** The query with these changes, for a link. */
  linkTo: (changes: Changes) => string;
  change: (changes: Changes, options?: { replace?: boolean }) => void;
}

/** A view's state lives in its address, so that the address can be shared. */
export function useAddress(): Address {
  const [params, setParams] = useSearchParams();
  const query = Object.fromEntries([...params].filter(([, value]) => value));
  const linkTo = (changes: Changes): string => queryOf({ ...query, ...changes });
  return {
    query,
    linkTo,
    change: (changes, options) => setParams(linkTo(changes), { preventScrollReset: true, ...options }),
  };
}

export function queryOf(values: Changes): string {
  const given = Object.entries(values).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `?${new URLSearchParams(given)}`;
}
