import type { StoreArea } from '../database/index.js';
import { CursorStore } from './cursor-store.js';
import { pollingMigration } from './migration.js';
import { OnDemand } from './on-demand.js';
import { SourceHealthStore } from './source-health-store.js';

export * from './cursor-store.js';
export * from './on-demand.js';
export * from './source-health-store.js';

export const pollingArea: StoreArea = {
  entities: [],
  migrations: [pollingMigration],
  providers: [CursorStore, OnDemand, SourceHealthStore],
};
