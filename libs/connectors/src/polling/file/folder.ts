import type { Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { RE2JS } from 're2js';
import type { Config as Settings } from '#libs/platform';
import { compileRegex } from '../../core/index.js';
import { readablePath } from '../shared/allowed-paths.js';
import { LogFile } from './log-file.js';

const WILDCARDS: Record<string, string> = { '*': '.*', '?': '.' };

/** The folder of a pattern as one poll sees it, and the files that the poll has open. */
export class Folder {
  /** By path, why a file could not be opened. */
  readonly failures = new Map<string, unknown>();
  private readonly opened = new Map<string, LogFile | undefined>();

  private constructor(
    readonly paths: string[],
    private readonly glob: RE2JS,
    private readonly settings: Settings,
  ) {}

  static async list(pattern: string, settings: Settings): Promise<Folder> {
    const names = await readdir(await readablePath(dirname(pattern), settings));
    const paths = names.map((name) => join(dirname(pattern), name));
    const glob = basename(pattern).replace(/[\\.+*?()|[\]{}^$]/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`);
    return new Folder(paths, compileRegex(glob), settings);
  }

  matches(path: string): boolean {
    return this.glob.matcher(basename(path)).matches();
  }

  async open(paths: string[]): Promise<LogFile[]> {
    for (const path of paths) {
      if (this.opened.has(path)) continue;
      this.opened.set(
        path,
        await LogFile.open(path, this.settings).catch((error) => void this.failures.set(path, error)),
      );
    }
    return paths.flatMap((path) => this.opened.get(path) ?? []);
  }

  async openWhere(paths: string[], holds: (stats: Stats) => boolean): Promise<LogFile[]> {
    const verdicts = await Promise.all(paths.map((path) => lstat(path).then(holds, () => false)));
    return this.open(paths.filter((_, index) => verdicts[index]));
  }

  async close(): Promise<void> {
    await Promise.all([...this.opened.values()].map(async (file) => file?.close()));
  }
}
