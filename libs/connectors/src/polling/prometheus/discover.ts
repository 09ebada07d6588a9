import { z } from 'zod';
import { labelNameSchema, plural } from '#libs/contracts';
import type { Discovery, PollContext } from '../poll-connector.js';
import { likelyEntity, proposeLabels } from '../shared/entity.js';
import { type Server, serverSchema } from '../shared/http.js';
import { parseGiven } from '../shared/settings.js';
import { getList, runQuery } from './api.js';

const givenSchema = serverSchema.extend({
  for_label: labelNameSchema.optional(),
  selected: z.array(z.string().regex(/^[\w:]+$/, 'must be a metric name')).default([]),
});

/** The server's metrics and labels; with `for_label`, the metrics that have it; with `selected`, a config for those. */
export async function discover(given: object, { signal }: PollContext): Promise<Discovery> {
  const { for_label, selected, ...server } = parseGiven(givenSchema, given);
  if (for_label) {
    const found = await runQuery(server, 'query', { query: `group by (__name__) ({${for_label}!=""})` }, signal);
    const metrics_for_label = found.flatMap(({ metric }) => metric.__name__ ?? []).sort();
    return { summary: `${plural(found.length, 'metric')} with ${for_label}`, for_label, metrics_for_label };
  }
  if (selected.length > 0) return propose(server, selected, signal);
  const metrics = await getList<string>(server, '/api/v1/label/__name__/values', 'data', signal);
  const labels = (await getList<string>(server, '/api/v1/labels', 'data', signal)).filter((l) => l !== '__name__');
  const { proposed_config } = await propose(server, ['up'], signal);
  return { summary: plural(metrics.length, 'metric'), catalog: { metrics, labels }, proposed_config };
}

async function propose(server: Server, selected: string[], signal: AbortSignal): Promise<Discovery> {
  const promql = `{__name__=~"(${selected.join('|')})"}`;
  const samples = await runQuery(server, 'query', { query: `topk by (__name__) (5, ${promql})` }, signal);
  const names = [...new Set(samples.flatMap(({ metric }) => Object.keys(metric)))].filter((n) => n !== '__name__');
  const key = likelyEntity(names) ?? 'instance';
  const values = [...new Set(samples.flatMap(({ metric }) => metric[key] ?? []))];
  const { url, username, tenant_id } = server;
  return {
    summary: `${plural(selected.length, 'metric')}, by ${key}`,
    selected_count: selected.length,
    suggested_key: { name: key, cardinality: values.length, values_preview: values.slice(0, 8) },
    proposed_labels: names.filter((name) => name !== key),
    preview: selected.map((name) => {
      const { metric = {}, value } = samples.find((series) => series.metric.__name__ === name) ?? {};
      return { name, sample: value?.[1] ?? null, labels: names.filter((label) => label in metric) };
    }),
    proposed_config: {
      ...{ url, username, tenant_id },
      queries: [{ promql, by_name: true }],
      labels: proposeLabels(names, key, ['value']),
    },
  };
}
