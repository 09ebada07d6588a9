import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, statSync } from 'node:fs';

/** Whom PostgreSQL runs as. Empty means the current user. */
export interface Account {
  uid?: number;
  gid?: number;
}

const NOBODY: Account = { uid: 65_534, gid: 65_534 };

/** PostgreSQL refuses to run as root. Root runs it as whoever owns the data, else as `postgres` or `nobody`. */
export function accountFor(cluster: string): Account {
  if (process.getuid?.() !== 0) return {};
  const owner = statSync(cluster, { throwIfNoEntry: false });
  if (owner?.uid) return { uid: owner.uid, gid: owner.gid };
  const ids = /^postgres:[^:]*:(\d+):(\d+):/m.exec(readFileSync('/etc/passwd', 'utf8'));
  return ids ? { uid: Number(ids[1]), gid: Number(ids[2]) } : NOBODY;
}

export function handOver(folder: string, { uid, gid }: Account): void {
  if (uid === undefined || statSync(folder).uid === uid) return;
  execFileSync('chown', ['-R', `${uid}:${gid}`, folder], { env: { PATH: '/usr/bin:/bin:/usr/sbin' } });
}

/**
 * Runs `initdb` or `postgres` on a cluster folder, in a process group of its own, so that Ctrl-C lets the services
 * drain first. Another account cannot walk through root's home, so it is handed the folder already open.
 */
export function spawnOn(cluster: string, account: Account, program: string, args: string[], log: string): ChildProcess {
  const [folder, output] = [openSync(cluster, 'r'), openSync(log, 'w', 0o600)];
  const path = account.uid !== undefined && existsSync('/proc/self/fd') ? '/proc/self/fd/3' : cluster;
  try {
    return spawn(program, ['-D', path, ...args], {
      ...account,
      cwd: '/',
      detached: true,
      env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' },
      stdio: ['ignore', output, output, folder],
    });
  } finally {
    closeSync(folder);
    closeSync(output);
  }
}
