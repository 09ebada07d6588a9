import { once } from 'node:events';
import { rmSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

/** What a running instance tells the other commands. It is never written to disk. */
export interface LocalInstance {
  url: string;
  token: string;
  database_url: string;
  /** Whether the secret key in use is the one in the data folder. */
  key_in_folder: boolean;
}

export interface FolderLock {
  announce(instance: LocalInstance): void;
  release(): void;
}

const SOCKET = 'instance.sock';
const ANSWER_MS = 10_000;

/**
 * Holds the folder by listening on a socket in it. Unlike a process id in a file, that cannot outlive its
 * holder, and means the same in every container that mounts the folder.
 */
export async function lockFolder(folder: string): Promise<FolderLock> {
  let announced: LocalInstance | null = null;
  const release = (): void => rmSync(join(folder, SOCKET), { force: true });
  const server = net.createServer((socket) => socket.on('error', () => {}).end(JSON.stringify(announced))).unref();
  for (;;) {
    try {
      await once(
        inside(folder, () => server.listen(SOCKET)),
        'listening',
      );
      return { announce: (instance) => void (announced = instance), release };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
    const holder = await connect(folder);
    holder?.destroy();
    if (holder) throw new Error(`Another Firstlook is using ${folder}; stop it, or choose another --data-dir.`);
    release();
  }
}

/** The instance that runs on this folder, once it has started. */
export async function findInstance(folder: string): Promise<LocalInstance | undefined> {
  const holder = await connect(folder);
  if (!holder) return undefined;
  holder.setTimeout(ANSWER_MS, () => holder.destroy(new Error(`The Firstlook on ${folder} does not answer.`)));
  return (JSON.parse(await text(holder)) as LocalInstance | null) ?? undefined;
}

async function connect(folder: string): Promise<net.Socket | undefined> {
  try {
    const socket = inside(folder, () => net.connect(SOCKET));
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (code === 'EACCES') throw new Error(`The data folder ${folder} belongs to another user.`);
    if (['ENOENT', 'ENOTDIR', 'ENOTSOCK', 'ECONNREFUSED'].includes(code)) return undefined;
    throw error;
  }
}

/** A socket's path holds about 100 bytes, so it is named from inside its folder. Only its owner may use it. */
function inside<Result>(folder: string, open: () => Result): Result {
  const before = process.cwd();
  process.chdir(folder);
  const umask = process.umask(0o177);
  try {
    return open();
  } finally {
    process.umask(umask);
    process.chdir(before);
  }
}
