import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Runs a program in the project's root, and ends this script if it fails. */
export function run(program, args, env = {}) {
  const options = { cwd: ROOT, stdio: ['ignore', 2, 2], env: { ...process.env, ...env } };
  const { status, error } = spawnSync(program, args, options);
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** When anything at these paths last changed, or 0. Folders count, so a deleted file does too. */
export function lastChange(...paths) {
  const times = paths.map((path) => {
    const full = join(ROOT, path);
    if (!existsSync(full)) return 0;
    const stats = statSync(full);
    const names = stats.isDirectory() ? readdirSync(full).filter((name) => name !== 'node_modules') : [];
    return Math.max(stats.mtimeMs, lastChange(...names.map((name) => join(path, name))));
  });
  return Math.max(0, ...times);
}
