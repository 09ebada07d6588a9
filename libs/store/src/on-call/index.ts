import type { StoreArea } from '../database/index.js';

export const onCallArea: StoreArea = { entities: [], migrations: [], providers: [] };
