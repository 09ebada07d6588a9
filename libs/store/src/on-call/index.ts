import type { StoreArea } from '../database/index.js';
import { AnnouncementStore } from './announcement-store.js';
import { DecisionStore } from './decision-store.js';
import { FindingStore } from './finding-store.js';
import { Finding } from './finding.entity.js';
import { onCallMigration } from './migration.js';

export * from './announcement-store.js';
export * from './decision-store.js';
export * from './finding-store.js';
export * from './finding.entity.js';

export const onCallArea: StoreArea = {
  entities: [Finding],
  migrations: [onCallMigration],
  providers: [AnnouncementStore, DecisionStore, FindingStore],
};
