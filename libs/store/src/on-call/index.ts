import type { StoreArea } from '../database/index.js';
import { AnnouncementStore } from './announcement-store.js';
import { DecisionStore } from './decision-store.js';
import { DeliveryStore } from './delivery-store.js';
import { Delivery } from './delivery.entity.js';
import { DispatchStore } from './dispatch-store.js';
import { FindingStore } from './finding-store.js';
import { Finding } from './finding.entity.js';
import { onCallMigration } from './migration.js';
import { PageStore } from './page-store.js';
import { SubscriptionStore } from './subscription-store.js';
import { WakeStore } from './wake-store.js';

export * from './announcement-store.js';
export * from './decision-store.js';
export * from './delivery-store.js';
export * from './delivery.entity.js';
export * from './destination.js';
export * from './dispatch-store.js';
export * from './finding-store.js';
export * from './finding.entity.js';
export * from './page-store.js';
export * from './prune.js';
export * from './run-chain.js';
export * from './storm-ties.js';
export * from './subscription-store.js';
export * from './wake-store.js';

export const onCallArea: StoreArea = {
  entities: [Delivery, Finding],
  migrations: [onCallMigration],
  providers: [
    AnnouncementStore,
    DecisionStore,
    DeliveryStore,
    DispatchStore,
    FindingStore,
    PageStore,
    SubscriptionStore,
    WakeStore,
  ],
};
