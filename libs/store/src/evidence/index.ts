import type { StoreArea } from '../database/index.js';
import { evidenceMigration } from './migration.js';

export * from './forget-source.js';
export * from './pattern-id.js';

export const evidenceArea: StoreArea = { entities: [], migrations: [evidenceMigration], providers: [] };
