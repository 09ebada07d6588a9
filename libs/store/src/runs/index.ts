import type { StoreArea } from '../database/index.js';

export const runsArea: StoreArea = { entities: [], migrations: [], providers: [] };
