import type { StoreArea } from '../database/index.js';

export const evidenceArea: StoreArea = { entities: [], migrations: [], providers: [] };
