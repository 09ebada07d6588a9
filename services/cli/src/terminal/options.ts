import { InvalidArgumentError, Option } from 'commander';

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
