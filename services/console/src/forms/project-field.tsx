import type { ReactNode } from 'react';
import { useApi } from '../api/client.js';
import { SelectField } from './fields.js';

export function useProjectNames(): string[] {
  return useApi('get', '/api/projects').data?.projects.map(({ name }) => name) ?? [];
}

/** With one project there is nothing to choose. */
export function ProjectField(): ReactNode {
  const names = useProjectNames();
  return names.length > 1 && <SelectField name="project" label="In project" options={names} />;
}
