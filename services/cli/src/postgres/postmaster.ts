import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { step } from '../terminal/output.js';

/** Under /tmp whatever TMPDIR says, because a socket's path holds about 100 bytes. */
export const SOCKETS_PREFIX = '/tmp/firstlook-socket-';

interface Postmaster {
  pid: number;
  sockets: string;
  ready: boolean;
}

/** What PostgreSQL says of itself in `postmaster.pid`. */
export function readPostmaster(cluster: string): Postmaster | undefined {
  const [pid, , , , sockets = '', , , status = ''] = readIfThere(join(cluster, 'postmaster.pid')).split('\n');
  return pid ? { pid: Number(pid), sockets, ready: status.trim() === 'ready' } : undefined;
}

/** Clears away what a killed instance left: a PostgreSQL that still runs, or only its files. */
export async function clearLeftovers(cluster: string): Promise<void> {
  const left = readPostmaster(cluster);
  if (left && (await isRunning(left))) {
    await step('Stopping the PostgreSQL that the last run left behind', async () => {
      process.kill(left.pid, 'SIGINT');
      while (readPostmaster(cluster) && (await isRunning(left))) await sleep(20);
    });
  }
  // PostgreSQL would take any process that now has this id for itself. Shared memory still keeps two servers apart.
  rmSync(join(cluster, 'postmaster.pid'), { force: true });
  if (left?.sockets.startsWith(SOCKETS_PREFIX)) rmSync(left.sockets, { recursive: true, force: true });
}

/** After a reboot the id may be another program's, so the id alone proves nothing. */
async function isRunning({ pid, sockets }: Postmaster): Promise<boolean> {
  if (existsSync('/proc/self')) {
    return readIfThere(`/proc/${pid}/cmdline`).includes(`unix_socket_directories=${sockets || SOCKETS_PREFIX}`);
  }
  const socket = net.connect(join(sockets, '.s.PGSQL.5432'));
  return once(socket, 'connect').then(
    () => (socket.destroy(), true),
    () => false,
  );
}

function readIfThere(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes((error as NodeJS.ErrnoException).code ?? '')) return '';
    throw error;
  }
}
