import {
  type AgentList,
  type HealthReport,
  type McpServerTest,
  type McpServerView,
  type Page,
  plural,
  type ProviderTest,
  type RunRecord,
  type SourceStatus,
  type SourceView,
} from '#libs/contracts';
import type { Api } from '../client/api.js';
import { roughly, secondsSince } from '../terminal/table.js';

export interface Diagnosis {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  fix?: string;
}

/** Everything is asked of the instance, because what matters is what it can reach, not what this shell can. */
export const CHECKS: Record<string, (api: Api) => Promise<Diagnosis[]>> = {
  database,
  queues,
  model,
  'mcp servers': mcpServers,
  sources,
};

const STUCK_SECONDS = 60;

async function database(api: Api): Promise<Diagnosis[]> {
  const { status, detail = '', pct_used } = await api.get<HealthReport>('/health');
  const name = 'database';
  if (status === 'down') {
    return [{ name, status: 'fail', detail, fix: 'Read postgres.log in the data folder, or check DATABASE_URL.' }];
  }
  const answers: Diagnosis = {
    name,
    status: 'ok',
    detail: pct_used == null ? 'It answers.' : `It answers, and is ${Math.round(pct_used)}% full.`,
  };
  if (status === 'ok') return [answers];
  const fix = 'If storage is full, free some or shorten FIRSTLOOK_RETENTION. If Redis is away, check REDIS_URL.';
  return [answers, { name: 'instance', status: 'warn', detail, fix }];
}

async function queues(api: Api): Promise<Diagnosis[]> {
  const { items } = await api.get<Page<RunRecord>>('/api/runs', { status: 'queued', limit: '500' });
  const name = 'queues';
  const oldest = items.at(-1);
  const waited = oldest ? secondsSince(oldest.created_at) : 0;
  if (waited < STUCK_SECONDS) return [{ name, status: 'ok', detail: `${plural(items.length, 'run')} queued.` }];
  const fix = 'See that the agents service and Redis, if any, are running, or raise FIRSTLOOK_AGENT_CONCURRENCY.';
  return [
    { name, status: 'fail', detail: `${plural(items.length, 'run')} queued, the oldest for ${roughly(waited)}.`, fix },
  ];
}

async function model(api: Api): Promise<Diagnosis[]> {
  const { agents, providers } = await api.get<AgentList>('/api/agents/builtin');
  const diagnoses = await Promise.all(providers.map(({ id }) => provider(api, id)));
  const stranded = agents.filter((agent) => agent.enabled && !agent.effective_provider).map((agent) => agent.name);
  const fix = 'Set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENAI_BASE_URL, or add a provider in the console.';
  if (stranded.length > 0) {
    return [
      ...diagnoses,
      { name: 'model', status: 'fail', detail: `No model provider for ${stranded.join(', ')}.`, fix },
    ];
  }
  return providers.length > 0
    ? diagnoses
    : [{ name: 'model', status: 'warn', detail: 'No model provider is set up.', fix }];
}

async function provider(api: Api, id: string): Promise<Diagnosis> {
  const test = await api.post<ProviderTest>(`/api/settings/providers/${encodeURIComponent(id)}/test`);
  const name = `model ${id}`;
  if (test.ok && test.calls_tools) return { name, status: 'ok', detail: `${test.model} answers and calls tools.` };
  const detail = test.error ?? `${test.model} answers, but calls no tool.`;
  return {
    name,
    status: 'fail',
    detail,
    fix: "Check the provider's key and base URL, and that its model can call tools.",
  };
}

async function mcpServers(api: Api): Promise<Diagnosis[]> {
  const { servers } = await api.get<{ servers: McpServerView[] }>('/api/mcp-servers');
  if (servers.length === 0) return [{ name: 'mcp servers', status: 'ok', detail: 'None registered.' }];
  return Promise.all(
    servers.map(async (server): Promise<Diagnosis> => {
      const {
        ok,
        tools,
        error = '',
      } = await api.post<McpServerTest>(`/api/mcp-servers/${encodeURIComponent(server.name)}/test`);
      const name = `mcp server ${server.name}`;
      if (ok) return { name, status: 'ok', detail: `${plural(tools.length, 'tool')}.` };
      return { name, status: 'fail', detail: error, fix: 'See that it is running, and check its url and auth_value.' };
    }),
  );
}

const SOURCE_ADVICE: Record<SourceStatus['state'], Omit<Diagnosis, 'name'>> = {
  ok: { status: 'ok', detail: 'Healthy.' },
  paused: { status: 'warn', detail: 'Paused.', fix: 'Resume it in the console.' },
  waiting: {
    status: 'warn',
    detail: 'Never heard from.',
    fix: 'Point its sender at the ingest URL that the console shows.',
  },
  silent: { status: 'fail', detail: 'Silent.', fix: 'Check its sender, or raise its stale_after.' },
  lagging: { status: 'warn', detail: 'Lagging.', fix: 'Narrow what it reads, or add ingest replicas.' },
  failing: { status: 'fail', detail: 'Failing.', fix: 'Check its address and credentials in the catalog.' },
};

async function sources(api: Api): Promise<Diagnosis[]> {
  const all = await api.get<SourceView[]>('/api/sources');
  if (all.length === 0) {
    return [
      { name: 'sources', status: 'warn', detail: 'There are none.', fix: 'Add one with "firstlook catalog apply".' },
    ];
  }
  const unwell = all.filter(({ health }) => health.state !== 'ok');
  return [
    { name: 'sources', status: 'ok', detail: `${all.length - unwell.length} of ${all.length} healthy.` },
    ...unwell.map(({ name, health }): Diagnosis => {
      const advice = SOURCE_ADVICE[health.state];
      return { name: `source ${name}`, ...advice, detail: health.error ?? advice.detail };
    }),
  ];
}
