import type { StoreArea } from '../database/index.js';
import { ApiKey } from './api-key.entity.js';
import { ApiKeys } from './api-keys.js';
import { accessMigration } from './migration.js';
import { StoredSecret } from './stored-secret.entity.js';
import { Vault } from './vault.js';

export * from './api-keys.js';
export * from './vault.js';

export const accessArea: StoreArea = {
  entities: [ApiKey, StoredSecret],
  migrations: [accessMigration],
  providers: [ApiKeys, Vault],
};
