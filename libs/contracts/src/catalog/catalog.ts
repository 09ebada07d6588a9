import type { Mute, Trigger } from '../conditions/index.js';
import type { EntityRule, Source } from '../events/index.js';
import type { Agent, Handoff, McpServer } from '../runs/index.js';
import type { Project, Skill, Wire } from './project.js';

/** What one entry of each section holds. */
export interface CatalogSpecs {
  sources: Source;
  triggers: Trigger;
  agents: Agent;
  mcp_servers: McpServer;
  projects: Project;
  skills: Skill;
  wiring: Wire;
  entities: EntityRule;
  mutes: Mute;
}
export type CatalogSection = keyof CatalogSpecs;

/** `updated_at` moves only when the entry's content does. */
export type Stamped<Spec> = Spec & { created_at: Date; updated_at: Date };

/** The whole catalog at one version, by section and name, with its secrets readable. Never serialise it. */
export type Catalog = { readonly version: number } & {
  readonly [Section in CatalogSection]: ReadonlyMap<string, Stamped<CatalogSpecs[Section]>>;
};

/** The sources of these projects: their members, and whatever their triggers watch. */
export function sourcesOfProjects(catalog: Catalog, projects: readonly string[]): string[] {
  const members = [...catalog.sources.values()].filter((source) => source.projects.some((p) => projects.includes(p)));
  const watchers = [...catalog.triggers.values()].filter((trigger) => projects.includes(trigger.project));
  return [...new Set([...members.map((source) => source.name), ...watchers.flatMap((trigger) => trigger.sources)])];
}

/** The enabled agents that a trigger wakes, each with the projects its run is for. */
export function agentsWokenBy(catalog: Catalog, trigger: string): { agent: Stamped<Agent>; projects: string[] }[] {
  const wakes = [...catalog.wiring.values()].filter((wire) => 'wake' in wire);
  return [...catalog.agents.values()].flatMap((agent) => {
    const wired = wakes.filter((wire) => wire.agent === agent.name);
    const own = { project: agent.project, wake: agent.trigger, enabled: agent.enabled };
    const projects = [own, ...wired]
      .filter((wire) => wire.enabled && wire.wake === trigger)
      .map((wire) => wire.project);
    return projects.length > 0 ? [{ agent, projects: [...new Set(projects)] }] : [];
  });
}

/** An agent's handoffs in one project: the project's wiring where it has any, else the agent's own. */
export function handoffsOf(catalog: Catalog, agent: Agent, project: string): Handoff[] {
  const wired = [...catalog.wiring.values()]
    .filter((wire) => 'to' in wire)
    .filter((wire) => wire.agent === agent.name && wire.project === project);
  return wired.length > 0
    ? wired.map(({ verdict, to, cooldown }) => ({ verdict, agent: to, cooldown }))
    : agent.handoffs;
}

export function skillsOfProjects(catalog: Catalog, projects: readonly string[]): Skill[] {
  return [...catalog.skills.values()].filter((skill) =>
    [skill.project, ...skill.used_by].some((project) => projects.includes(project)),
  );
}

export const CATALOG_SECTIONS = [
  'projects',
  'sources',
  'entities',
  'triggers',
  'mcp_servers',
  'agents',
  'wiring',
  'skills',
  'mutes',
] as const satisfies CatalogSection[];

export const MAX_CATALOG_BYTES = 2 * 1024 * 1024;

/** Stands for a stored secret. Sent back as it is, it keeps that secret. */
export const MASK = '••••••••';
