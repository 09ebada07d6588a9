import type { StoreArea } from '../database/index.js';
import { DeadLetter } from './dead-letter.entity.js';
import { EntityNames } from './entity-names.js';
import { EventStore } from './event-store.js';
import { eventsMigration } from './migration.js';
import { Partitions } from './partitions.js';

export { expireAlerts } from './alerts.js';
export { expireAliases } from './aliases.js';
export { boundedName, MAX_CLOCK_LEAD } from './bounds.js';
export { claimRequest, expireClaims } from './claims.js';
export * from './dead-letter.entity.js';
export * from './entity-names.js';
export * from './event-store.js';
export * from './kafka-offsets.js';
export * from './outbox.js';
export * from './partitions.js';
export * from './storage.js';

export const eventsArea: StoreArea = {
  entities: [DeadLetter],
  migrations: [eventsMigration],
  providers: [EventStore, EntityNames, Partitions],
};
