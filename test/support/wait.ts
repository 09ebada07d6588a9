import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(what, probe, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`no ${what} within ${seconds} s`);
}

const handedOut = new Set();

/** A port below the range that the kernel gives to outgoing connections, so it stays free across a restart. */
export async function freePort() {
  for (;;) {
    const port = randomInt(10_000, 32_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const server = net.createServer().listen(port, '127.0.0.1');
    const [outcome] = await Promise.allSettled([once(server, 'listening')]);
    await new Promise((resolve) => server.close(resolve));
    if (outcome.status === 'fulfilled') return port;
  }
}

export const secondsAgo = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
