import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { Child } from './child.js';
import { findProgram } from './find-program.js';
import { freePort } from './wait.js';

/** A real Redis, or Sentinel, that keeps nothing on disk. `settings(port)` gives lines of redis.conf. */
export class RedisServer {
  port;
  url;
  child;
  folder;
  settings;
  args;

  constructor(settings = (port) => [`port ${port}`], args = []) {
    this.settings = settings;
    this.args = args;
  }

  async start() {
    this.port ??= await freePort();
    this.url = `redis://127.0.0.1:${this.port}`;
    this.folder = mkdtempSync(join(tmpdir(), 'firstlook-redis-'));
    const file = join(this.folder, 'redis.conf');
    writeFileSync(file, ['bind 127.0.0.1', `dir ${this.folder}`, ...this.settings(this.port)].join('\n'));
    this.child = new Child(findProgram('redis-server'), [file, ...this.args]);
    await this.child.until('Redis', () => /Ready to accept|Sentinel ID/.test(this.child.output));
    return this;
  }

  async command(...words) {
    const client = new Redis(this.url, { enableReadyCheck: false });
    try {
      return await client.call(...words);
    } finally {
      client.disconnect();
    }
  }

  async stop() {
    await this.child?.stop('SIGKILL');
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }
}
