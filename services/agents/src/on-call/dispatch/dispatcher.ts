import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { SECOND } from '#libs/contracts';
import { Background, logFailure, Queues } from '#libs/platform';
import { AnnouncementStore, type Backlog, DISPATCH_TOPIC, DispatchStore, Notifications, WakeStore } from '#libs/store';
import { Clearings } from '../clearing/clearings.js';
import { FollowUps } from '../paging/follow-ups.js';
import type { Batch } from './batch.js';
import { Batches } from './batches.js';
import { FiringStages } from './firing-stages.js';
import { RunNews } from './run-news.js';

const BATCH_SIZE = 500;

/** Passes on firings, recoveries and the news of runs. A job only says "look": the work is read from PostgreSQL. */
@Injectable()
export class Dispatcher implements OnApplicationBootstrap {
  constructor(
    private readonly store: DispatchStore,
    private readonly announcements: AnnouncementStore,
    private readonly wakes: WakeStore,
    private readonly batches: Batches,
    private readonly stages: FiringStages,
    private readonly news: RunNews,
    private readonly followUps: FollowUps,
    private readonly clearings: Clearings,
    private readonly background: Background,
    private readonly queues: Queues,
    private readonly notifications: Notifications,
  ) {}

  onApplicationBootstrap(): void {
    const task = this.background.every('dispatch', SECOND, () => this.pass());
    this.notifications.on(DISPATCH_TOPIC, () => task.wake());
    // The loop finds the firings whose job was lost, so none is rebuilt.
    this.queues.work('firings', {
      concurrency: 8,
      handle: () => Promise.resolve(task.wake()),
      due: () => Promise.resolve([]),
    });
  }

  /** Recoveries go first, so that a relapse finds its storm over. */
  private async pass(): Promise<boolean> {
    const steps: Record<keyof Backlog, (batch: Batch) => Promise<void>> = {
      recoveries: (batch) => this.recover(batch),
      firings: async (batch) => this.stages.run(batch, await this.store.takeFirings(batch.tx, BATCH_SIZE)),
      announcements: async (batch) => this.news.tell(batch, await this.announcements.take(batch.tx, BATCH_SIZE)),
      pages: (batch) => this.followUps.sendDue(batch, BATCH_SIZE),
    };
    const backlog = await this.store.backlog();
    let progressed = false;
    for (const [name, step] of Object.entries(steps)) {
      if (!backlog[name as keyof Backlog]) continue;
      await this.batches.run(step).then(
        () => (progressed = true),
        (error: unknown) => logFailure({ loop: 'dispatch', step: name }, error),
      );
    }
    return progressed;
  }

  private async recover(batch: Batch): Promise<void> {
    const episodes = await this.store.takeRecoveries(batch.tx, BATCH_SIZE);
    await this.followUps.cleared(batch, episodes);
    await this.clearings.record(batch, await this.wakes.markCleared(batch.tx, episodes));
  }
}
