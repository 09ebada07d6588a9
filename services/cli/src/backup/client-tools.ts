import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { serverVersion } from '../postgres/ask.js';
import { binaryFolders, majorVersionOf } from '../postgres/binaries.js';

/** `pg_dump` or `pg_restore`, for one database. */
export class ClientTool {
  private constructor(
    private readonly path: string,
    readonly major: number,
    private readonly url: URL,
  ) {}

  /** The oldest that will do: a newer one writes settings that an older server does not know. */
  static async find(
    name: 'pg_dump' | 'pg_restore',
    home: string,
    url: string,
    atLeast: number = 0,
  ): Promise<ClientTool> {
    const needed = Math.max(await serverVersion(url), atLeast);
    const [tool] = binaryFolders(home)
      .map((folder) => join(folder, name))
      .map((path) => new ClientTool(path, majorVersionOf(path), new URL(url)))
      .filter(({ major }) => major >= needed)
      .sort((one, other) => one.major - other.major);
    if (tool) return tool;
    throw new Error(`This needs ${name} ${needed} or later; install PostgreSQL's client programs (postgresql-client).`);
  }

  async run(
    args: string[],
    signal: AbortSignal,
    { input, output }: { input?: Readable; output?: Writable },
  ): Promise<void> {
    // Any user of the machine can read a command line, so the password goes by the environment.
    const url = new URL(this.url);
    const password = url.searchParams.get('password') ?? decodeURIComponent(url.password);
    url.password = '';
    if (url.searchParams.has('password')) url.searchParams.delete('password');
    const child = spawn(this.path, [...args, '--no-password', `--dbname=${url.href}`], {
      signal,
      env: { ...process.env, ...(password && { PGPASSWORD: password }) },
      stdio: [input ? 'pipe' : 'ignore', output ? 'pipe' : 'ignore', 'pipe'],
    });
    // If the tool stops reading, its own message says why.
    const feeding = input && pipeline(input, child.stdin!).catch(() => {});
    const saving = output && pipeline(child.stdout!, output);
    const [complaint] = await Promise.all([text(child.stderr!), once(child, 'close'), feeding, saving]);
    if (child.exitCode !== 0) throw new Error(complaint.trim().split('\n')[0] || `${this.path} was interrupted.`);
  }
}
