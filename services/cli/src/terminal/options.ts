import { type Command, InvalidArgumentError, Option } from 'commander';

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  firstlook ${line}`).join('\n')}`;
}

export function wholeNumber(least: number, most: number): (text: string) => string {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return text;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function portOption(byDefault: number): Option {
  return new Option('--port <port>', `the port to listen on (default: ${byDefault})`).argParser(wholeNumber(0, 65_535));
}

export function dataDirOption(): Option {
  return new Option('--data-dir <dir>', 'the data folder (default: ~/.firstlook)');
}

export function jsonOption(): Option {
  return new Option('--json', 'print JSON');
}

/** Adds the ways to name an instance. */
export function withInstanceOptions(command: Command): Command {
  return command
    .option('--url <url>', 'the instance (default: the one on the data folder)')
    .option('--token <token>', 'its admin token or an API key')
    .addOption(dataDirOption());
}

/** A command that talks to a running instance. */
export function clientCommand(parent: Command, usage: string, description: string, ...shown: string[]): Command {
  return withInstanceOptions(parent.command(usage).description(description))
    .addOption(jsonOption())
    .addHelpText('after', examples(...shown));
}
