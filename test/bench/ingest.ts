import { withTares } from '../peer/tares.js';
import { secondsAgo } from '../support/wait.js';
import { elapsedMs, flood } from './load.js';
import { perSecond, report } from './report.js';
import { judged, withFirstlook, withFloor } from './targets.js';
import { bodies, logCatalog, logLine, manyTriggers, random, times } from './workload.js';

const PATH = '/ingest/logs';
export const BATCH = { size: 500, connections: 8 };
const WARM_UP_SECONDS = 2;
const SINGLE = { size: 1, connections: 32 };

/** Events a second, counting the time that the triggers then need to catch up. */
export function sustainedRate(catalog, path, requests, options) {
  return withFirstlook({}, async (app) => {
    await app.apply(catalog);
    await flood(app, path, requests, { ...options, seconds: WARM_UP_SECONDS });
    const { acknowledged, rate } = await flood(app, path, requests, options);
    return acknowledged / (acknowledged / rate + (await elapsedMs(() => judged(app))) / 1000);
  });
}

const floorRate = (requests, options) =>
  withFloor(async (floor) => {
    await flood(floor, PATH, requests, { ...options, seconds: WARM_UP_SECONDS });
    return (await flood(floor, PATH, requests, options)).rate;
  });

export async function ingest({ seconds }) {
  for (const [name, shape, requests, overTares] of [
    ['in batches', BATCH, bodies(200, BATCH.size), 100],
    ['one event at a time', SINGLE, bodies(20_000, 1), 30],
  ] as const) {
    const options = { ...shape, seconds };
    const floor = await floorRate(requests, options);
    const ours = await sustainedRate(logCatalog('logs'), PATH, requests, options);
    const tares = await withTares(async (peer) => {
      await peer.apply(logCatalog('logs'));
      return (await flood(peer, PATH, requests, options)).rate;
    });
    const against = (other) => `${perSecond(ours)} against ${perSecond(other)}`;
    report(`HTTP ingest ${name}`, ours / floor, 'of the floor', { atLeast: 0.5 }, against(floor));
    report(`HTTP ingest ${name}`, ours / tares, 'times Tares', { atLeast: overTares }, against(tares));
  }
}

/** Inputs unlike the ordinary log line, each against the floor on the same input. */
export async function shapes({ seconds, scale }) {
  const words = (count) => times(count, () => random.pick(['at', 'com.shop.Cart', 'retry', random.hex(8)])).join(' ');
  const wide = () => Object.fromEntries(times(100, (index) => [`field_${index}`, random.hex(8)]));
  const inputs = {
    'lines of 4 kB': [50, 100, () => logLine(undefined, { message: words(550) })],
    'payloads of 100 fields': [100, 100, () => logLine(undefined, wide())],
    'one hot entity': [500, 200, () => logLine('hot')],
    'a label with a value for each event': [500, 2000 * scale, (index) => logLine(undefined, { user: `u${index}` })],
    'events up to an hour late': [500, 200, () => logLine(undefined, { at: secondsAgo(random.below(3600)) })],
  };
  for (const [name, [size, count, line]] of Object.entries<any>(inputs)) {
    const [requests, options] = [bodies(count, size, line), { size, seconds }];
    const floor = await floorRate(requests, options);
    const ours = await sustainedRate(logCatalog('logs'), PATH, requests, options);
    report(`HTTP ingest, ${name}`, ours / floor, 'of the floor', undefined, perSecond(ours));
  }
}

export async function triggers({ seconds, scale }) {
  const [count, entities] = [200 * scale, 50_000 * scale];
  const requests = bodies(400, BATCH.size, () => logLine(`svc-${random.below(entities)}`));
  const few = await sustainedRate(logCatalog('logs'), PATH, requests, { ...BATCH, seconds });
  const many = await sustainedRate(logCatalog('logs', manyTriggers('logs', count)), PATH, requests, {
    ...BATCH,
    seconds,
  });
  const work = `Ingest with ${count} triggers over ${entities} entities`;
  report(work, many / few, 'of the rate with two', { atLeast: 0.5 }, perSecond(many));
}
