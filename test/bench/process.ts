import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Child } from '../support/child.js';
import { FIRSTLOOK } from '../support/up-process.js';
import { freePort } from '../support/wait.js';
import { BATCH } from './ingest.js';
import { elapsedMs, flood, p99, quantile } from './load.js';
import { perSecond, report } from './report.js';
import { residentMb, withFirstlook } from './targets.js';
import { bodies, logCatalog } from './workload.js';

export async function start() {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'firstlook-bench-')), await freePort()];
  for (const [when, goal] of [['an empty folder'], ['existing data', { atMost: 3 }]] as const) {
    const child = new Child(process.execPath, [FIRSTLOOK, 'up', '--port', port, '--data-dir', folder]);
    const ms = await elapsedMs(() => child.untilAnswering(`http://127.0.0.1:${port}/health`));
    report(`\`firstlook up\` on ${when}`, ms / 1000, 's', goal);
    await child.stop();
  }
  rmSync(folder, { recursive: true });
  const help = await p99(5, () => execFileSync(process.execPath, [FIRSTLOOK, '--help']));
  report('`firstlook --help`, slowest of 5', help, 'ms', { atMost: 300 });
}

/** Memory at rest, under full load, and through a soak at a tenth of it. */
export function memory({ seconds, soak }) {
  return withFirstlook({}, async (app) => {
    await app.apply(logCatalog('logs'));
    await sleep(10_000);
    report('Memory, idle', residentMb(app), 'MB', { atMost: 250 });

    const requests = bodies(200, BATCH.size);
    const sampled = async (options) => {
      const samples = [];
      const timer = setInterval(() => samples.push(residentMb(app)), 1000);
      const { rate } = await flood(app, '/ingest/logs', requests, { ...BATCH, ...options });
      clearInterval(timer);
      return { samples, rate };
    };
    const full = await sampled({ seconds: seconds * 3 });
    report('Memory at full load, peak', Math.max(...full.samples), 'MB', { atMost: 600 }, perSecond(full.rate));
    if (soak === 0) return;
    const { samples, rate } = await sampled({ seconds: soak * 60, perSecond: full.rate / 10 });
    const [, second, , last] = [0, 1, 2, 3].map((quarter) =>
      quantile(samples.slice((quarter * samples.length) / 4, ((quarter + 1) * samples.length) / 4), 0.5),
    );
    const note = `${Math.round(last)} MB at ${perSecond(rate)}`;
    report(`Memory through a ${soak}-minute soak`, last / second, 'last quarter over second', { atMost: 1.1 }, note);
  });
}
