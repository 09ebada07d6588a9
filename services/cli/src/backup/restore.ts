import { createReadStream } from 'node:fs';
import { DataFolder } from '../folder/data-folder.js';
import { askDatabase, serverVersion } from '../postgres/ask.js';
import { withDatabase, withFolder } from '../postgres/with-database.js';
import { stopSignal } from '../server/stop-signal.js';
import { dataFolderPath } from '../settings.js';
import { show, step } from '../terminal/output.js';
import { readHeader } from './backup-file.js';
import type { BackupOptions } from './backup.js';
import { ClientTool } from './client-tools.js';

const HAS_TABLES = `exists (select from pg_tables where schemaname not in ('pg_catalog', 'information_schema'))`;

/** All or nothing, and never over other data. */
export async function restore(file: string, options: BackupOptions): Promise<void> {
  const { header, dumpStart } = await readHeader(file);
  const { secret_key, auth_token } = header.secrets;
  const folder = new DataFolder(dataFolderPath(options.dataDir));
  const stopping = stopSignal();
  const load = async (url: string): Promise<void> => {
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
    const input = createReadStream(file, { start: dumpStart });
    try {
      await step('Restoring', () =>
        tool.run(['--single-transaction', '--no-owner', '--no-privileges'], stopping, { input }),
      );
    } catch (cause) {
      const older = (await serverVersion(url)) < header.pg_dump;
      throw new Error(
        `Nothing was restored${older ? ` (the backup is meant for PostgreSQL ${header.pg_dump} or later)` : ''}.`,
        { cause },
      );
    }
  };
  await withFolder(folder, () => withDatabase(folder, load, header.pg_dump));
  const key = secret_key ? '' : ' It needs the FIRSTLOOK_SECRET_KEY that the data was written with.';
  const result = { data_dir: folder.path, created_at: header.created_at, includes_secret_key: !!secret_key };
  show(
    options,
    result,
    `Restored the backup of ${header.created_at}. Run "firstlook up --data-dir ${folder.path}".${key}`,
  );
}
