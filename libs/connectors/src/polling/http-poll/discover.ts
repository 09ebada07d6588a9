import { plural } from '#libs/contracts';
import { isRecord, parseTime } from '../../core/index.js';
import type { Discovery, PollContext } from '../poll-connector.js';
import { likelyEntity, proposeLabels } from '../shared/entity.js';
import { flatFields } from '../shared/flat-fields.js';
import { parseGiven } from '../shared/settings.js';
import { fetchPage, itemsAt, requestSchema } from './request.js';

/** The path of the first list of objects. */
function findList(fields: Record<string, unknown>): string | undefined {
  const entries = Object.entries(fields);
  const direct = entries.find(([, value]) => Array.isArray(value) && isRecord(value[0]));
  if (direct) return direct[0];
  for (const [name, value] of entries) {
    const deeper = isRecord(value) && findList(value);
    if (deeper) return `${name}.${deeper}`;
  }
  return undefined;
}

export async function discover(given: object, { signal }: PollContext): Promise<Discovery> {
  const settings = parseGiven(requestSchema, given);
  const { items: whole } = await fetchPage(settings, new URL(settings.url), signal);
  const payload_key = settings.payload_key ?? (whole.length === 1 ? findList(whole[0]!.fields) : undefined);
  const items = itemsAt(whole, payload_key);
  const sample = new Map(
    items
      .slice(0, 20)
      .reverse()
      .flatMap(({ fields }) => flatFields(fields)),
  );
  const names = [...sample.keys()];
  const event_time_field = names.find(
    (name) => /(time|timestamp|date|_at|At|\bts)$/.test(name) && parseTime(sample.get(name)),
  );
  const id_field =
    names.find((name) => /^(id|uuid|guid)$/i.test(name)) ?? (items.length === 1 ? event_time_field : undefined);
  const numbers = names.filter(
    (name) => typeof sample.get(name) === 'number' && ![id_field, event_time_field].includes(name),
  );
  const states = names.filter((name) => /^(status|state|level|severity)$/.test(name) && !numbers.includes(name));
  const labels = proposeLabels(states, likelyEntity(names), numbers.slice(0, 10));
  return {
    summary: `${plural(items.length, 'item')} with ${plural(names.length, 'field')}${payload_key ? `, at ${payload_key}` : ''}`,
    fields: names,
    sample: items[0]?.fields,
    proposed_config: { ...settings, credential: undefined, payload_key, id_field, event_time_field, labels },
  };
}
