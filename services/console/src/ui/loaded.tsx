import type { ReactNode } from 'react';
import { describeError } from '#libs/contracts';
import { isRefusal } from '../api/query-client.js';
import { Notice } from './notice.js';

export interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  isFetchedAfterMount?: boolean;
  refetch: () => unknown;
}

interface LoadedProps<Data> {
  query: Query<Data>;
  /** For a form, which must not start from a remembered answer. */
  fresh?: boolean;
  children: (data: Data) => ReactNode;
}

/** The loading and error states of a query. What was loaded stays on show when a reload fails. */
export function Loaded<Data>({ query, fresh, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined && (!fresh || query.isFetchedAfterMount)) return children(query.data);
  if (!query.error) return <Loading />;
  const retry = !isRefusal(query.error) && (
    <button type="button" className="button" onClick={() => query.refetch()}>
      Try again
    </button>
  );
  return (
    <Notice tone="bad" action={retry}>
      {describeError(query.error)}
    </Notice>
  );
}

export function Loading(): ReactNode {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}
