import {
  type Catalog,
  type EvidenceScope,
  FINDINGS_SOURCE,
  Problem,
  type Source,
  sourcesOfProjects,
  type Stamped,
} from '#libs/contracts';

/** A scope, checked against the catalog. */
export interface Visible {
  catalog: Catalog;
  /** The sources whose signals may be shown. */
  sources: Stamped<Source>[];
  /** Set when the caller named sources, which then also bound findings and memories. */
  named?: readonly string[];
  /** Set when the caller is confined to projects. */
  projects?: { names: readonly string[]; sources: string[] };
}

export function visibleIn(catalog: Catalog, { projects, sources }: EvidenceScope): Visible {
  const confined = projects && { names: projects, sources: sourcesOfProjects(catalog, projects) };
  const named = sources?.length ? sources : undefined;
  const allowed = [...catalog.sources.values()].filter(({ name }) => confined?.sources.includes(name) ?? true);
  for (const name of named ?? []) {
    const shared = name === FINDINGS_SOURCE || catalog.sources.get(name)?.connector === 'memory';
    if (shared || allowed.some((source) => source.name === name)) continue;
    const known = allowed.map((source) => source.name).join(', ') || 'none';
    if (catalog.sources.has(name))
      throw new Problem(403, `Source "${name}" is outside this project. It has: ${known}.`);
    throw new Problem(404, `There is no source "${name}". The sources are: ${known}.`);
  }
  return { catalog, sources: allowed.filter(({ name }) => named?.includes(name) ?? true), named, projects: confined };
}

export function sourceNames({ sources }: Visible): string[] {
  return sources.map(({ name }) => name);
}
