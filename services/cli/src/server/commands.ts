import { Argument, type Command, Option } from 'commander';
import { dataDirOption, examples, portOption, withInstanceOptions } from '../terminal/options.js';
import type { ServerOptions } from './compose.js';
import type { McpOptions } from './mcp.js';
import { SERVICE_NAMES, type ServiceName } from './service-names.js';
import type { UpOptions } from './up.js';

const HOST = ['--host <host>', 'the address to listen on (default: 127.0.0.1)'] as const;
const CATALOG = ['--catalog <file>', 'a catalog to import at start'] as const;

export function addServerCommands(program: Command): void {
  program
    .command('up')
    .description('run every service, the console and a database')
    .addOption(portOption(8787))
    .option(...HOST)
    .addOption(dataDirOption())
    .option(...CATALOG)
    .option('--demo', 'stage three incidents, in a scratch folder beside the data folder')
    .option('--open', 'open the console in a browser')
    .addHelpText(
      'after',
      examples('up --demo --open', 'up --host 0.0.0.0 --data-dir /var/lib/firstlook --catalog catalog.yaml'),
    )
    .action(async (options: UpOptions) => (await import('./up.js')).up(options));

  program
    .command('serve')
    .description('run one service of a cluster')
    .addArgument(new Argument('<service>', 'the service').choices(SERVICE_NAMES))
    .addOption(portOption(8787))
    .option(...HOST)
    .option(...CATALOG)
    .addHelpText(
      'after',
      '\nNeeds DATABASE_URL, FIRSTLOOK_AUTH_TOKEN and FIRSTLOOK_SECRET_KEY; the gateway, FIRSTLOOK_URL.',
    )
    .addHelpText('after', examples('serve ingest --host 0.0.0.0 --port 8080'))
    .action(async (name: ServiceName, options: ServerOptions) => (await import('./serve.js')).serve(name, options));

  withInstanceOptions(program.command('mcp'))
    .description('run the MCP gateway alone, in front of an instance')
    .addOption(
      new Option('--transport <kind>', 'stdio is for desktop clients')
        .choices(['streamable-http', 'http', 'stdio'])
        .default('streamable-http'),
    )
    .addOption(portOption(8788))
    .option(...HOST)
    .addHelpText('after', examples('mcp --transport stdio', 'mcp --port 8788 --url https://firstlook.example.com'))
    .action(async (options: McpOptions) => (await import('./mcp.js')).mcp(options));
}
