import { createContext, use } from 'react';
import type { Schemas } from '../api/client.js';

export type Caller = Schemas['Whoami'];
export type Scope = Caller['scopes'][number];

export const CallerContext = createContext<Caller | null>(null);

export const useCaller = (): Caller => use(CallerContext)!;

/** Whether the token may do what needs this scope. The API decides; this only hides what it would refuse. */
export function useMay(scope: Scope): boolean {
  const { scopes } = useCaller();
  return scopes.includes('admin') || scopes.includes(scope);
}

/** A project key reads findings and their evidence, and not the setup or the runs. */
export const useSeesAll = (): boolean => !useCaller().project;
