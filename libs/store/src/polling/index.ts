import type { StoreArea } from '../database/index.js';

export const pollingArea: StoreArea = { entities: [], migrations: [], providers: [] };
