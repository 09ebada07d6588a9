import { z } from 'zod';

export const scopeSchema = z.enum(['read', 'ingest', 'findings', 'admin']);
export type Scope = z.infer<typeof scopeSchema>;

/** Who sent a request. */
export interface Caller {
  /** `admin` for the admin token, else the API key's name. */
  name: string;
  keyId: string | null;
  scopes: Scope[];
  /** Set for a project key, which reaches that project and nothing else. */
  project: string | null;
}

export function mayUse(caller: Caller, scope: Scope): boolean {
  return caller.scopes.includes('admin') || caller.scopes.includes(scope);
}
