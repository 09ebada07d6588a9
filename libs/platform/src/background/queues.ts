import { Injectable, type OnApplicationShutdown, type OnModuleDestroy } from '@nestjs/common';
import {
  type BackendFactory,
  createPostgresBackend,
  createRedisBackend,
  type IQueueBackend,
  Queue,
  Worker,
} from 'bullmq';
import { Gauge, Histogram } from 'prom-client';
import { describeError, jobSchema, type NewJob, type QueueName } from '#libs/contracts';
import { StoreOptions } from '#libs/store';
import { log } from '../telemetry/log.js';
import { Background } from './background.js';
import { RedisConnections } from './redis.js';
import { withTimeout } from './timeout.js';

export interface Consumer {
  concurrency: number;
  /** Must be safe to repeat, even at the same time as itself. `stopping` aborts when the process shuts down. */
  handle: (id: string, stopping: AbortSignal) => Promise<void>;
  /** The rows that should have a job now, up to a limit. Jobs that were lost, or that threw, come back from here. */
  due: () => Promise<NewJob[]>;
}

type AnyQueue = Queue<unknown, void, string, unknown, void, string, IQueueBackend, unknown>;
type AnyWorker = Worker<unknown, void, string, IQueueBackend, number, unknown>;

const REBUILD_MS = 2000;
const DRAIN_MS = 10_000;

const labelNames = ['queue'] as const;
const depth = new Gauge({ name: 'firstlook_queue_depth', help: 'Jobs waiting for a worker.', labelNames });
const waitSeconds = new Histogram({ name: 'firstlook_job_wait_seconds', help: 'Time a job waited.', labelNames });
const runSeconds = new Histogram({
  name: 'firstlook_job_seconds',
  help: 'Time a job ran.',
  labelNames: ['queue', 'outcome'],
  buckets: [0.01, 0.05, 0.25, 1, 5, 30, 120, 600],
});

/** BullMQ, on Redis where there is one and on PostgreSQL otherwise. */
@Injectable()
export class Queues implements OnModuleDestroy, OnApplicationShutdown {
  private readonly queues = new Map<QueueName, AnyQueue>();
  private readonly workers = new Map<QueueName, AnyWorker>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly store: StoreOptions,
    private readonly redis: RedisConnections,
    private readonly background: Background,
  ) {}

  /** Call it after the rows are committed. It neither waits nor throws. An id that already has a job is skipped. */
  add(name: QueueName, jobs: NewJob[]): void {
    this.send(name, jobs).catch((error: unknown) =>
      log.warn({ queue: name }, `not queued yet: ${describeError(error)}`),
    );
  }

  work(name: QueueName, { concurrency, handle, due }: Consumer): void {
    if (this.workers.has(name)) throw new Error(`The ${name} queue already has a worker.`);
    const [connection, backend] = this.backend('worker');
    const worker: AnyWorker = new Worker<unknown, void, string, IQueueBackend, number, unknown>(
      name,
      async ({ data, timestamp, delay }) => {
        const { id } = jobSchema.parse(data);
        waitSeconds.observe({ queue: name }, Math.max(0, Date.now() - timestamp - delay) / 1000);
        const end = runSeconds.startTimer({ queue: name });
        try {
          await handle(id, this.stopping.signal);
          end({ outcome: 'ok' });
        } catch (error) {
          end({ outcome: 'failed' });
          log.error({ queue: name, id, err: error }, describeError(error));
        }
      },
      // The job of a killed worker is free again within about 15 seconds.
      {
        connection,
        concurrency,
        lockDuration: 10_000,
        stalledInterval: 2500,
        maxStalledCount: 100,
        runRetryDelay: 1000,
      },
      backend,
    );
    worker.on('error', (error) => log.debug({ queue: name }, describeError(error)));
    this.workers.set(name, worker);
    this.background.everyAsOwner(`rebuild ${name}`, REBUILD_MS, async () => {
      await this.send(name, await due());
      const waiting = this.queue(name).getJobCountByTypes('waiting', 'prioritized');
      depth.set({ queue: name }, await withTimeout(waiting, DRAIN_MS));
    });
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.allSettled([...this.workers.values()].map((worker) => withTimeout(worker.close(), DRAIN_MS)));
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.allSettled([...this.queues.values()].map((queue) => withTimeout(queue.close(), 1000)));
  }

  private async send(name: QueueName, jobs: NewJob[]): Promise<void> {
    if (jobs.length === 0) return;
    const bulk = jobs.map(({ id, delayMs, priority }) => ({
      name,
      data: { id },
      // BullMQ refuses an id that is all digits or holds a colon.
      opts: {
        jobId: `j${encodeURIComponent(id)}`,
        delay: delayMs,
        priority,
        removeOnComplete: true,
        removeOnFail: true,
      },
    }));
    await withTimeout(this.queue(name).addBulk(bulk), DRAIN_MS);
  }

  private queue(name: QueueName): AnyQueue {
    let queue = this.queues.get(name);
    if (!queue) {
      const [connection, backend] = this.backend('producer');
      queue = new Queue<unknown, void, string, unknown, void, string, IQueueBackend, unknown>(
        name,
        { connection },
        backend,
      );
      queue.on('error', (error) => log.debug({ queue: name }, describeError(error)));
      this.queues.set(name, queue);
    }
    return queue;
  }

  /** The one place that chooses between Redis and PostgreSQL. */
  private backend(role: 'worker' | 'producer'): [unknown, BackendFactory<IQueueBackend, unknown>] {
    if (this.redis.failFast) {
      const connection = role === 'worker' ? this.redis.open({ maxRetriesPerRequest: null }) : this.redis.failFast;
      return [connection, createRedisBackend as BackendFactory<IQueueBackend, unknown>];
    }
    // Jobs can be rebuilt, so their commits need not wait for the disk.
    const options = '-c synchronous_commit=off -c jit=off';
    const pool = { connectionString: this.store.databaseUrl, max: role === 'worker' ? 3 : 1, migrate: true, options };
    return [pool, createPostgresBackend as BackendFactory<IQueueBackend, unknown>];
  }
}
