import { createReadStream } from 'node:fs';
import { DataFolder } from '../folder/data-folder.js';
import { withDatabase, withFolder } from '../postgres/with-database.js';
import { dataFolderPath } from '../settings.js';
import { show, step } from '../terminal/output.js';
import { readHeader } from './backup-file.js';
import type { BackupOptions } from './backup.js';
import { askDatabase, ClientTool } from './client-tools.js';

const HAS_TABLES = `exists (select from pg_tables where schemaname not in ('pg_catalog', 'information_schema'))`;

/** All or nothing, and never over other data. */
export async function restore(file: string, options: BackupOptions): Promise<void> {
  const { header, dumpStart } = await readHeader(file);
  const { secret_key, auth_token } = header.secrets;
  const folder = new DataFolder(dataFolderPath(options.dataDir));
  await withFolder(folder, () =>
    withDatabase(folder, async (url) => {
      if (await askDatabase<boolean>(url, HAS_TABLES)) {
        throw new Error('The database already holds data; restore into a new --data-dir, or an empty DATABASE_URL.');
      }
      if (secret_key && (folder.readSecret('secret_key') ?? secret_key) !== secret_key) {
        throw new Error(`${folder.path} holds the secret key of another database; restore into a new --data-dir.`);
      }
      const tool = await ClientTool.find('pg_restore', folder.path, url, header.pg_dump);
      // First, so that there is never a database without its key.
      if (secret_key) folder.writeSecret('secret_key', secret_key);
      if (auth_token) folder.writeSecret('auth_token', auth_token);
      await step('Restoring', () =>
        tool.run(['--single-transaction', '--no-owner', '--no-privileges'], {
          input: createReadStream(file, { start: dumpStart }),
        }),
      ).catch((cause: unknown) => {
        throw new Error('Nothing was restored.', { cause });
      });
    }),
  );
  const key = secret_key ? '' : ' It needs the FIRSTLOOK_SECRET_KEY that the data was written with.';
  const result = { data_dir: folder.path, created_at: header.created_at, includes_secret_key: !!secret_key };
  show(
    options,
    result,
    `Restored the backup of ${header.created_at}. Run "firstlook up --data-dir ${folder.path}".${key}`,
  );
}
