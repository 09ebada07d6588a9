import { queryClient } from '../api/query-client.js';
import { useProject } from '../app/project.js';
import { useAddress } from '../lib/address.js';

export const DEFAULT_WINDOW = '1h';

/** The entity and the time range in the address, as the Explore routes take them. */
export interface Scope {
  selector: { key_value: string };
  window: string;
  until?: string;
  project?: string;
}

export function useScope(): Scope | undefined {
  const { key, window = DEFAULT_WINDOW, until } = useAddress().query;
  const project = useProject();
  return key ? { selector: { key_value: key }, window, until, project } : undefined;
}

export function reloadExplore(): Promise<void> {
  return queryClient.invalidateQueries({ predicate: ({ queryKey }) => String(queryKey[1]).startsWith('/api/explore') });
}
