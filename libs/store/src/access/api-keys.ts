import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Caller, Scope } from '#libs/contracts';
import { Database, Notifications, notify, randomHex, type Transaction } from '../database/index.js';
import { ApiKey } from './api-key.entity.js';

@Injectable()
export class ApiKeys {
  // Spares ingest a query per request. The expiry covers a revocation whose notification was lost.
  private readonly callers = new LRUCache<string, Caller>({ max: 1000, ttl: 5000 });

  constructor(
    private readonly database: Database,
    notifications: Notifications,
  ) {
    notifications.on('keys', () => this.callers.clear());
  }

  async create(name: string, scopes: Scope[], project: string | null): Promise<{ id: string; secret: string }> {
    const id = randomHex(8);
    const secret = `nvf_${id}_${randomHex(48)}`;
    await this.database.manager.insert(ApiKey, { id, name, scopes, project, secret_hash: hash('sha256', secret) });
    return { id, secret };
  }

  list(): Promise<ApiKey[]> {
    return this.database.manager.find(ApiKey, { order: { created_at: 'DESC' } });
  }

  async revoke(tx: Transaction, id: string): Promise<boolean> {
    const { affected } = await tx.manager.delete(ApiKey, { id });
    await notify(tx, 'keys');
    tx.afterCommit(() => this.callers.clear());
    return affected === 1;
  }

  async callerOf(secret: string): Promise<Caller | undefined> {
    const secret_hash = hash('sha256', secret);
    const known = this.callers.get(secret_hash);
    if (known) return known;
    const key = await this.database.manager.findOneBy(ApiKey, { secret_hash });
    if (!key) return undefined;
    const caller: Caller = { name: key.name, keyId: key.id, scopes: key.scopes, project: key.project };
    this.callers.set(secret_hash, caller);
    return caller;
  }
}
