import { setTimeout as sleep } from 'node:timers/promises';
import type { FindingView, Page, RunRecord } from '#libs/contracts';
import { Api } from '../client/api.js';
import { print } from '../terminal/output.js';
import { badDeploy } from './bad-deploy.js';
import { demoCatalog } from './catalog.js';
import { fillingDisk } from './filling-disk.js';
import { stoppedJob } from './stopped-job.js';

const PATIENCE_MS = 180_000;

/** Stages three incidents through the public API of a running instance, and prints what its agents make of them. */
export async function playDemo(url: string, token: string, stopping: AbortSignal): Promise<void> {
  const api = await Api.open({ url, token });
  const { providers } = await api.get<{ providers: object[] }>('/api/settings/providers');
  const hasModel = providers.length > 0;
  print(`Staging three incidents. ${hasModel ? 'Your model investigates' : 'With no model key, rules investigate'}.\n`);
  await api.post('/api/catalog/import', { yaml: JSON.stringify(demoCatalog(hasModel ? '' : 'rules')) });
  const incidents = [stoppedJob, fillingDisk, badDeploy].map((stage) => stage(Date.now()));
  for (const { path, body } of incidents.flatMap((incident) => incident.posts)) await api.post(path, body);

  const waiting = new Set(incidents.map((incident) => incident.entity));
  for (const deadline = Date.now() + PATIENCE_MS; waiting.size > 0 && Date.now() < deadline; await sleep(250)) {
    if (stopping.aborted) return;
    for (const run of (await api.get<Page<RunRecord>>('/api/runs')).items) {
      if (run.finished_at && waiting.delete(run.key)) print(await describe(api, run));
    }
  }
  for (const entity of waiting) print(`${entity}: still under investigation. Follow it under Runs in the console.\n`);
}

async function describe(api: Api, run: RunRecord): Promise<string> {
  if (!run.finding_id) return `${run.key}: the run ended ${run.status} with no finding. ${run.error ?? run.finding}\n`;
  const finding = await api.get<FindingView>(`/api/findings/${run.finding_id}`);
  return `${finding.key} [${finding.verdict}]\n  ${finding.headline}\n  Next step: ${finding.next_step}\n`;
}
