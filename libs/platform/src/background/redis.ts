import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Redis, type RedisOptions } from 'ioredis';
import { describeError } from '#libs/contracts';
import { Config } from '../config/index.js';
import { log } from '../telemetry/log.js';

/** Connections to `REDIS_URL`. */
@Injectable()
export class RedisConnections implements OnApplicationShutdown {
  private readonly opened: Redis[] = [];
  /** Null without Redis. Its commands fail at once while Redis is away, so callers fall back on PostgreSQL. */
  readonly failFast: Redis | null;

  constructor(private readonly config: Config) {
    this.failFast = config.redis_url ? this.open({ enableOfflineQueue: false, commandTimeout: 2000 }) : null;
    this.failFast?.on('error', (error) => log.warn({ part: 'redis' }, describeError(error)));
  }

  open(options: RedisOptions): Redis {
    const client = new Redis(this.config.redis_url!, options).on('error', () => {});
    this.opened.push(client);
    return client;
  }

  onApplicationShutdown(): void {
    for (const client of this.opened) client.disconnect();
  }
}
