import type { StoreArea } from '../database/index.js';
import { EventStore } from './event-store.js';
import { eventsMigration } from './migration.js';

export * from './event-store.js';
export * from './outbox.js';

export const eventsArea: StoreArea = { entities: [], migrations: [eventsMigration], providers: [EventStore] };
