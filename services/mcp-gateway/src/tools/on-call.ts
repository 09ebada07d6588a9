import { z } from 'zod';
import { type Brief, durationMs, instantSchema, type FiringView, type Page, windowSchema } from '#libs/contracts';
import { type Api, path } from '../api.js';
import { ADDS, READS, type Tool, tool } from './tool.js';

const INCIDENT_STATES = { on_it: 'acknowledged', resolved: 'resolved', open: 'open' } as const;
const SHOWN = 50;
const service = z.string().min(1).describe('A service, host or other entity, by its name.');

/** An incident is a finding that nobody has resolved. */
async function incidentsOf(api: Api, key?: string): Promise<{ incidents: object[]; more_incidents: boolean }> {
  const query = { state: 'open,acknowledged', key, limit: SHOWN };
  const { items, next } = await api.get<Page<Record<string, unknown>>>('/api/findings', query);
  const incidents = items.map(({ id, key: entity, state, verdict, headline, next_step, affected, created_at }) => ({
    incident: id,
    service: entity,
    state: state === 'acknowledged' ? 'on_it' : state,
    verdict,
    headline,
    next_step,
    affected,
    since: created_at,
  }));
  return { incidents, more_incidents: next !== null };
}

async function briefOf(api: Api, key: string, window: string, until?: string): Promise<string> {
  return (await api.post<Brief>('/brief', { selector: { key_value: key }, window, until })).text;
}

export const onCallTools: Tool[] = [
  tool({
    name: 'remember',
    description: "Keeps a note on an entity's timeline for good, such as what fixed it. Needs the ingest scope.",
    annotations: ADDS,
    input: z.object({
      key: z.string().describe('The entity that it is about, such as db-1.'),
      content: z.string(),
      memory_type: z.string().default('observation').describe('observation, aggregation, decision or your own word.'),
    }),
    run: (args, api) => api.post('/remember', args),
  }),
  tool({
    name: 'what_is_broken',
    description:
      'The incidents that nobody has resolved, and the conditions that still hold, broken sources among them.',
    annotations: READS,
    input: z.object({}),
    async run(_, api) {
      const [incidents, firings] = await Promise.all([
        incidentsOf(api),
        api.get<Page<FiringView>>('/api/firings', { open: 'true', limit: 500 }),
      ]);
      const holding = firings.items.filter(
        ({ kind, cleared_at, muted }) => kind !== 'schedule' && !cleared_at && !muted,
      );
      const newest = new Map(holding.reverse().map((firing) => [firing.episode_id, firing]));
      const firing = [...newest.values()]
        .reverse()
        .map(({ trigger, key, why, fired_at }) => ({ trigger, service: key, why, fired_at }));
      return { ...incidents, firing: firing.slice(0, SHOWN), more_firing: firing.length > SHOWN };
    },
  }),
  tool({
    name: 'how_is_service',
    description: "One service now: its unresolved incidents, and the last half hour's evidence brief.",
    annotations: READS,
    input: z.object({ service }),
    async run(args, api) {
      const [{ incidents }, brief] = await Promise.all([
        incidentsOf(api, args.service),
        briefOf(api, args.service, '30m'),
      ]);
      return `Unresolved incidents: ${incidents.length > 0 ? JSON.stringify(incidents) : 'none'}\n\n${brief}`;
    },
  }),
  tool({
    name: 'what_happened',
    description: 'The evidence brief of one service for a window around a moment in the past.',
    annotations: READS,
    input: z.object({
      service,
      around: instantSchema.nullish().describe('The middle of the window, in ISO 8601. Default: the latest window.'),
      window: windowSchema.default('30m').describe('Its length, such as 30m, 1h, 6h or 24h.'),
    }),
    run({ service: key, around, window }, api) {
      const end = around ? Date.parse(around) + durationMs(window) / 2 : Infinity;
      return briefOf(api, key, window, end < Date.now() ? new Date(end).toISOString() : undefined);
    },
  }),
  tool({
    name: 'mark_incident',
    description: 'Says that someone is on an incident, that it is resolved, or that it is open again.',
    annotations: { ...ADDS, idempotentHint: true },
    input: z.object({
      incident: z.string().describe('From `what_is_broken`.'),
      state: z.enum(['on_it', 'resolved', 'open']),
      fixed_by: z.string().optional().describe('What fixed it. The next investigation starts from this.'),
    }),
    run: ({ incident, state, fixed_by }, api) =>
      api.send('PATCH', path`/api/findings/${incident}`, { state: INCIDENT_STATES[state], fixed_by }),
  }),
];
