import type { StoreArea } from '../database/index.js';
import { CatalogEntry } from './catalog-entry.entity.js';
import { CatalogStore } from './catalog-store.js';
import { catalogMigration } from './migration.js';

export * from './catalog-store.js';

export const catalogArea: StoreArea = {
  entities: [CatalogEntry],
  migrations: [catalogMigration],
  providers: [CatalogStore],
};
