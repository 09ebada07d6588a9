import type { Command } from 'commander';
import { clientCommand, wholeNumber } from '../terminal/options.js';
import type { ListOptions } from './list.js';
import type { RunOptions } from './runs.js';

function withListOptions(command: Command): Command {
  return command
    .option('--agent <name>', 'only this agent')
    .option('--trigger <name>', 'only this trigger')
    .option('--key <key>', 'only this entity')
    .option('--project <name>', 'only this project')
    .option('--limit <count>', 'how many to show', wholeNumber(1, 500), '20')
    .option('--cursor <next>', 'go on where an earlier page ended');
}

export function addActivityCommands(program: Command): void {
  withListOptions(
    clientCommand(
      program,
      'findings [id]',
      'list findings, newest first, or show one',
      'findings --state open',
      'findings --key db-1 --json',
    ),
  )
    .option('--state <state>', 'open, acknowledged or resolved')
    .action(async (id: string | undefined, options: ListOptions) =>
      (await import('./findings.js')).findings(id, options),
    );

  withListOptions(
    clientCommand(
      program,
      'runs [id]',
      'list agent runs, newest first, or show one',
      'runs --status failed',
      'runs run_0123456789ab',
    ),
  )
    .option('--status <status>', 'such as running, waiting, ok or failed')
    .action(async (id: string | undefined, options: ListOptions) => (await import('./runs.js')).runs(id, options));

  clientCommand(
    program,
    'run <agent> <key>',
    'have an agent look at an entity now, and wait for its conclusion',
    'run disk-doctor db-1',
    'run triage checkout --no-wait --json',
  )
    .option('--label <name>', "the label whose value the key is (default: that of the agent's trigger)")
    .option('--no-wait', 'return once the run is queued')
    .action(async (agent: string, key: string, options: RunOptions) =>
      (await import('./runs.js')).runNow(agent, key, options),
    );
}
