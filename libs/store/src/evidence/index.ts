import type { StoreArea } from '../database/index.js';
import { evidenceMigration } from './migration.js';
import { EvidenceReader } from './reader.js';

export * from './forget-source.js';
export * from './pattern-id.js';
export * from './reader.js';

export const evidenceArea: StoreArea = { entities: [], migrations: [evidenceMigration], providers: [EvidenceReader] };
