import { seeded } from '../support/random.js';
import { CAUSES } from './causes.js';
import { accessLine, madeUpWord, NOISE } from './noise.js';

const NEWEST = 12;

/** An entity's half hour: ordinary noise, a cause, and the loud symptoms that follow it. */
export function generateIncident(seed, mostLines) {
  const random = seeded(seed);
  const key = `service-${seed}`;
  const kinds = Object.keys(CAUSES);
  const kind = kinds[seed % kinds.length];
  const began = 240 + random.below(600);
  const { events: cause, shows } = CAUSES[kind](random, began, key);
  const styles = [
    () => ({ message: accessLine(random) }),
    ...random.shuffled(Object.values(NOISE)).slice(0, 2 + random.below(5)),
  ];
  const noise = Array.from({ length: Math.round(mostLines / 30 ** random.next()) }, () => ({
    ago: random.next() * 1795,
    ...random.pick(styles)(random),
  }));
  const symptoms = Array.from({ length: random.below(noise.length / 10) }, () => ({
    ago: random.next() * began * 0.8,
    level: 'error',
    message: `could not serve ${madeUpWord(random)}: ${random.pick(['deadline exceeded', 'request aborted by the gateway'])}`,
  }));
  const hasLevels = random.below(3) > 0;
  const events = [...cause, ...noise, ...symptoms]
    .map(({ level = 'info', ...event }) => ({
      service: key,
      type: 'log',
      ...event,
      level: hasLevels ? level : undefined,
    }))
    .sort((a, b) => b.ago - a.ago);
  return { key, kind, events, shows };
}

/** Sends one incident to a source of its own, and says who would have seen its cause. */
export async function runTrial(client, seed, mostLines) {
  const { key, kind, events, shows } = generateIncident(seed, mostLines);
  const labels = [
    { name: 'service', field: 'service', primary: true },
    { name: 'level', field: 'level' },
    { name: 'used', field: 'used', type: 'number' },
  ];
  const config = { text_template: '{message}', event_time_field: 'at', event_type_field: 'type', labels };
  await client.apply({ sources: [{ name: key, connector: 'webhook', config }] });
  const now = Date.now();
  const stamped = events.map(({ ago, telling, ...event }) => ({ ...event, at: Math.round(now - ago * 1000) }));
  for (let from = 0; from < stamped.length; from += 5000) await client.ingest(key, stamped.slice(from, from + 5000));
  const { text } = await client.post('/brief', {
    selector: { service: key },
    sources: [key],
    until: new Date(now).toISOString(),
  });
  const newest = events.filter(({ service }) => service === key).slice(-NEWEST);
  return {
    seed,
    kind,
    lines: events.length,
    text,
    inBrief: shows(text),
    inNewest: newest.some(({ telling }) => telling),
  };
}
