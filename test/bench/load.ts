import http from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { times } from './workload.js';

/** node:http, because fetch would take a good part of the two cores that are being measured. */
function post(agent, { url, token }, path, body, type) {
  const headers = { 'content-type': type, authorization: `Bearer ${token}` };
  return new Promise<number>((resolve, reject) => {
    const request = http.request(url + path, { method: 'POST', agent, headers }, async (response) => {
      const answer = await text(response);
      if (response.statusCode < 300 || response.statusCode === 503) resolve(response.statusCode);
      else reject(new Error(`${path}: ${response.statusCode} ${answer.slice(0, 200)}`));
    });
    request.on('error', reject).end(body);
  });
}

/**
 * Posts bodies of `size` events until `seconds` have passed or `events` are acknowledged, at most `perSecond` a
 * second. Answers the events acknowledged, their rate, and the longest wait for an answer.
 */
export async function flood(target, path, bodies, options) {
  const { size, connections = 8, seconds = 3600, events = Infinity, perSecond = Infinity } = options;
  const agent = new http.Agent({ keepAlive: true });
  const start = performance.now();
  let [sent, acknowledged, longestMs] = [0, 0, 0];
  const connection = async () => {
    while (performance.now() - start < seconds * 1000 && sent * size < events) {
      const turn = sent++;
      const early = start + ((turn * size) / perSecond) * 1000 - performance.now();
      if (early > 0) await sleep(early);
      const body = typeof bodies === 'function' ? bodies(turn) : bodies[turn % bodies.length];
      const asked = performance.now();
      while ((await post(agent, target, path, body, options.type ?? 'application/json')) === 503) await sleep(20);
      longestMs = Math.max(longestMs, performance.now() - asked);
      acknowledged += size;
    }
  };
  await Promise.all(times(connections, connection));
  agent.destroy();
  return { acknowledged, rate: acknowledged / ((performance.now() - start) / 1000), longestMs };
}

export const quantile = (values, q) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(q * values.length))];

export async function elapsedMs(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Calls one after another, and answers the 99th percentile in milliseconds. */
export async function p99(count, work) {
  const samples = [];
  for (let index = 0; index < count; index++) samples.push(await elapsedMs(() => work(index)));
  return quantile(samples, 0.99);
}
