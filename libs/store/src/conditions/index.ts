import type { StoreArea } from '../database/index.js';

export const conditionsArea: StoreArea = { entities: [], migrations: [], providers: [] };
