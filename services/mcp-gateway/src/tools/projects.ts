import { z } from 'zod';
import { Problem } from '#libs/contracts';
import { type Api, path } from '../api.js';
import { ADDS, openWorld, READS, type Tool, tool } from './tool.js';

interface ProjectCard {
  id: string;
  name: string;
  template: string;
  status: string;
}

const inProject = z.object({
  project: z.string().nullish().describe('A name or an id. Not needed with one project, or with a project key.'),
});
const limit = z.int().min(1).max(200).default(20);

/** The project that was asked for, or else all that the key can see. */
async function projectsOf(api: Api, asked?: string | null): Promise<ProjectCard[]> {
  const { projects } = await api.get<{ projects: ProjectCard[] }>('/api/projects');
  const found = projects.filter(({ id, name }) => !asked || asked === id || asked === name);
  if (found.length === 0) throw new Problem(404, `This key sees no project "${asked}". It sees: ${namesOf(projects)}.`);
  return found;
}

async function oneProjectId(api: Api, asked?: string | null): Promise<string> {
  const projects = await projectsOf(api, asked);
  if (projects.length > 1) throw new Problem(400, `Name the project, one of: ${namesOf(projects)}.`);
  return projects[0]!.id;
}

function namesOf(projects: ProjectCard[]): string {
  return projects.map(({ name }) => name).join(', ');
}

async function skillsOf(api: Api, asked?: string | null): Promise<Map<string, { description: string; id: string }>> {
  const skills = new Map<string, { description: string; id: string }>();
  for (const { id } of await projectsOf(api, asked)) {
    const listed = await api.get<{ name: string; description: string }[]>(path`/api/projects/${id}/skills`);
    for (const { name, description } of listed) skills.set(name, { description, id });
  }
  return skills;
}

export const projectTools: Tool[] = [
  tool({
    name: 'list_projects',
    description: 'The projects that this key can see.',
    annotations: READS,
    input: z.object({}),
    run: async (_, api) =>
      (await projectsOf(api)).map(({ id, name, template, status }) => ({ id, name, template, status })),
  }),
  tool({
    name: 'join_project',
    description: "Has every firing of a project's triggers, present and future, posted to a URL.",
    annotations: openWorld(ADDS),
    input: inProject.extend({ url: z.string() }),
    run: async ({ url, project }, api) =>
      api.post(path`/api/projects/${await oneProjectId(api, project)}/subscribe`, { url }),
  }),
  tool({
    name: 'list_skills',
    description: "The team's written procedures, with when to use each.",
    annotations: READS,
    input: inProject,
    run: async ({ project }, api) =>
      [...(await skillsOf(api, project))].map(([name, { description }]) => ({ name, description })),
  }),
  tool({
    name: 'get_skill',
    description: 'One procedure, whole.',
    annotations: READS,
    input: inProject.extend({ name: z.string() }),
    async run({ name, project }, api) {
      const skill = (await skillsOf(api, project)).get(name);
      if (!skill) throw new Problem(404, `There is no skill "${name}". See list_skills.`);
      return (await api.get<{ body: string }>(path`/api/projects/${skill.id}/skills/${name}`)).body;
    },
  }),
  tool({
    name: 'list_findings',
    description: 'What agents concluded, newest first.',
    annotations: READS,
    input: inProject.extend({ entity: z.string().nullish(), agent: z.string().nullish(), limit }),
    async run({ project, ...query }, api) {
      const findings: { at: string }[] = [];
      for (const { id } of await projectsOf(api, project)) {
        findings.push(
          ...(await api.get<{ findings: { at: string }[] }>(path`/api/projects/${id}/findings`, query)).findings,
        );
      }
      return findings.sort((a, b) => b.at.localeCompare(a.at)).slice(0, query.limit);
    },
  }),
  tool({
    name: 'record_finding',
    description: "Puts your conclusion on an entity's timeline, where people and the next investigation start from it.",
    annotations: ADDS,
    input: inProject.extend({
      entity: z.string().describe('What it is about, such as db-1.'),
      finding: z.string().describe('What broke, since when, the likely cause with its evidence, and what to do.'),
      verdict: z.string().optional().describe('One word.'),
      label: z.string().optional().describe('The label that names the entity, such as host.'),
      headline: z.string().optional().describe('At most 100 characters.'),
      next_step: z.string().optional().describe('At most 300 characters.'),
    }),
    run: async ({ project, ...finding }, api) =>
      api.post(path`/api/projects/${await oneProjectId(api, project)}/findings`, finding),
  }),
  tool({
    name: 'project_timeline',
    description: "A project's latest firings, each with the runs that it started and how they ended.",
    annotations: READS,
    input: inProject.extend({ limit }),
    run: async ({ project, limit }, api) =>
      api.get(path`/api/projects/${await oneProjectId(api, project)}/timeline`, { limit }),
  }),
];
