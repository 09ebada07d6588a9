import type { Command } from 'commander';
import { clientCommand, examples, jsonOption } from '../terminal/options.js';
import type { DocumentOptions, ExportOptions } from './catalog.js';

const REPLACE = ['--replace', 'also delete what the file leaves out'] as const;
const load = (): Promise<typeof import('./catalog.js')> => import('./catalog.js');

export function addCatalogCommands(program: Command): void {
  const catalog = program
    .command('catalog')
    .description('check, compare, apply and export sources, triggers and agents')
    .addHelpText('after', examples('catalog diff catalog.yaml', 'catalog apply catalog.yaml'));

  clientCommand(
    catalog,
    'check <file>',
    'validate a file, on its own if no instance is running',
    'catalog check catalog.yaml',
  )
    .option(...REPLACE)
    .action(async (file: string, options: DocumentOptions) => (await load()).check(file, options));

  clientCommand(
    catalog,
    'diff <file>',
    'show what applying a file would change',
    'catalog diff catalog.yaml --replace --exit-code',
  )
    .option(...REPLACE)
    .option('--exit-code', 'exit with 1 if anything would change')
    .action(async (file: string, options: DocumentOptions) => (await load()).diff(file, options));

  clientCommand(
    catalog,
    'apply <file>',
    'import a file, whole or not at all',
    'catalog apply catalog.yaml',
    'catalog apply - < catalog.yaml',
  )
    .option(...REPLACE)
    .action(async (file: string, options: DocumentOptions) => (await load()).apply(file, options));

  clientCommand(catalog, 'export', 'print the catalog, without its secrets', 'catalog export > catalog.yaml')
    .option('--sources <names>', 'only these sources, separated by commas')
    .action(async (options: ExportOptions) => (await load()).exportCatalog(options));

  catalog
    .command('schema')
    .description('print the JSON Schema of a catalog, for editors')
    .addOption(jsonOption().hideHelp())
    .addHelpText('after', examples('catalog schema > catalog.schema.json'))
    .action(async () => (await load()).schema());
}
