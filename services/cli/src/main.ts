import { Option, program } from 'commander';

async function run(port: string, names?: string[]): Promise<void> {
  const [{ loadConfig }, { runServices }] = await Promise.all([import('#libs/platform'), import('./compose.js')]);
  const config = loadConfig({ ...process.env, FIRSTLOOK_PORT: port });
  await runServices({ ...config, url: config.url ?? `http://127.0.0.1:${port}` }, names);
  process.exit(0);
}

const port = new Option('--port <port>').default('8787');
program
  .command('up')
  .addOption(port)
  .option('--data-dir <dir>')
  .action((options: { port: string }) => run(options.port));
program
  .command('serve <service>')
  .addOption(port)
  .action((service: string, options: { port: string }) => run(options.port, [service]));
await program.parseAsync();
