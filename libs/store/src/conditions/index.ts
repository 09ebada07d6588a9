import type { StoreArea } from '../database/index.js';
import { Firing } from './firing.entity.js';
import { conditionsMigration } from './migration.js';

export * from './firing.entity.js';
export * from './mute-id.js';

export const conditionsArea: StoreArea = { entities: [Firing], migrations: [conditionsMigration], providers: [] };
