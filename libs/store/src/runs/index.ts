import type { StoreArea } from '../database/index.js';
import { Approval } from './approval.entity.js';
import { runsMigration } from './migration.js';
import { ProviderStore } from './provider-store.js';
import { RunStore } from './run-store.js';
import { Run } from './run.entity.js';
import { StoredStep } from './step.entity.js';

export type { NewRun } from './admission.js';
export * from './approval.entity.js';
export * from './jobs.js';
export * from './limits.js';
export * from './provider-store.js';
export * from './run-store.js';
export * from './run.entity.js';

export const runsArea: StoreArea = {
  entities: [Run, StoredStep, Approval],
  migrations: [runsMigration],
  providers: [RunStore, ProviderStore],
};
