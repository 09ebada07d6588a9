import type { Command } from 'commander';
import { dataDirOption, examples, jsonOption } from '../terminal/options.js';
import type { BackupOptions } from './backup.js';

export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description('write all data, secrets included, to one file')
    .argument('[file]', 'the file to write (default: firstlook-<time>.backup)')
    .addOption(dataDirOption())
    .addOption(jsonOption())
    .addHelpText('after', examples('backup', 'backup /mnt/backups/monday.backup'))
    .action(async (file: string | undefined, options: BackupOptions) => {
      const now = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
      await (await import('./backup.js')).backup(file ?? `firstlook-${now}.backup`, options);
    });

  program
    .command('restore')
    .description('load a backup into a new data folder or an empty database')
    .argument('<file>', 'a file that "firstlook backup" wrote')
    .addOption(dataDirOption())
    .addOption(jsonOption())
    .addHelpText('after', examples('restore monday.backup --data-dir ~/.firstlook-restored'))
    .action(async (file: string, options: BackupOptions) => (await import('./restore.js')).restore(file, options));
}
