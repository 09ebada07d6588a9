import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** One setting, for commands that should not wait for the server's modules to load. */
export function setting(name: 'HOME' | 'URL' | 'AUTH_TOKEN' | 'SECRET_KEY'): string | undefined {
  return (process.env[`FIRSTLOOK_${name}`] || process.env[`TARES_${name}`])?.trim() || undefined;
}

export function dataFolderPath(given?: string): string {
  // A shell leaves the tilde in `--data-dir=~/x`, and a service manager leaves it everywhere.
  return resolve((given ?? setting('HOME') ?? join('~', '.firstlook')).replace(/^~(?=\/|$)/, homedir));
}

/** Beside the data folder, so that the demo never touches a user's data. */
export function demoFolderPath(given?: string): string {
  return `${dataFolderPath(given)}-demo`;
}
