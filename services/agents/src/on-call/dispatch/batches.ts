import { Injectable } from '@nestjs/common';
import { Queues } from '#libs/platform';
import { CatalogStore, DecisionStore, DeliveryStore, DispatchStore } from '#libs/store';
import { Batch } from './batch.js';

@Injectable()
export class Batches {
  constructor(
    private readonly dispatch: DispatchStore,
    private readonly catalog: CatalogStore,
    private readonly decisions: DecisionStore,
    private readonly deliveries: DeliveryStore,
    private readonly queues: Queues,
  ) {}

  /** Runs `work` under the dispatcher's lock, and commits its decisions and deliveries with it. */
  run(work: (batch: Batch) => Promise<void>): Promise<void> {
    return this.dispatch.exclusively(async (tx) => {
      const batch = new Batch(tx, await this.catalog.fresh(tx));
      await work(batch);
      await this.decisions.add(tx, batch.decisions);
      const { jobs } = await this.deliveries.add(tx, batch.deliveries);
      tx.afterCommit(() => this.queues.add('deliveries', jobs));
    });
  }
}
