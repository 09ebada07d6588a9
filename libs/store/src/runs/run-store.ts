import { Injectable } from '@nestjs/common';
import { type Catalog, Problem } from '#libs/contracts';
import { notify, type Transaction } from '../database/index.js';
import { admitFor, lockAgents, type NewRun } from './admission.js';
import type { Run } from './run.entity.js';

@Injectable()
export class RunStore {
  /**
   * One run for each asked, in order: queued, or capped with the reason. Where the agent is already working on that
   * subject, or already has a run for that firing, the answer is that run and nothing is stored. After the commit,
   * queue `runJobs(runs)`.
   */
  async admit(tx: Transaction, catalog: Catalog, wanted: NewRun[], defaultDailyCap: number): Promise<Run[]> {
    const names = [...new Set(wanted.map((run) => run.agent))];
    await lockAgents(tx, names);
    const admitted = new Map<NewRun, Run>();
    for (const name of names) {
      const agent = catalog.agents.get(name);
      if (!agent) throw new Problem(404, `There is no agent "${name}".`);
      const own = wanted.filter((run) => run.agent === name);
      const runs = await admitFor(tx, agent, own, agent.daily_cap ?? defaultDailyCap);
      own.forEach((run, index) => admitted.set(run, runs[index]!));
    }
    await notify(tx, 'runs');
    return wanted.map((run) => admitted.get(run)!);
  }
}
