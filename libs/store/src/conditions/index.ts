import type { StoreArea } from '../database/index.js';
import { Firing } from './firing.entity.js';
import { conditionsMigration } from './migration.js';
import { Presence } from './presence.js';

export * from './firing.entity.js';
export * from './firings.js';
export * from './mute-id.js';
export * from './presence.js';
export * from './series-states.js';
export * from './trigger-faults.js';

export const conditionsArea: StoreArea = {
  entities: [Firing],
  migrations: [conditionsMigration],
  providers: [Presence],
};
