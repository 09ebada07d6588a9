import { lstat, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Config as Settings } from '#libs/platform';
import { compileRegex } from '../../core/index.js';
import { readablePath } from '../shared/allowed-paths.js';
import { LogFile, type Mark } from './log-file.js';

/** A file to read, and from where. `name` is what it was called when it was being written. */
export interface Followed {
  file: LogFile;
  name: string;
  offset: number | undefined;
}

export type NamedMark = Mark & { name: string };

/** What rotation adds to a name: `.1`, `-20260101`, `.2026-01-01` or `.old`, and perhaps `.gz`. */
const ROTATED = /[.-](\d[\d_-]*|old)(\.gz)?$/;
const ARCHIVE = /\.(gz|xz|bz2|zst|zip)$/;
const MOST_FILES = 500;

/** The files that one poll has open. */
export class Folder {
  readonly failures: unknown[] = [];
  private readonly opened = new Map<string, LogFile | undefined>();

  private constructor(
    private readonly paths: string[],
    private readonly matches: (path: string) => boolean,
    private readonly settings: Settings,
  ) {}

  static async list(pattern: string, settings: Settings): Promise<Folder> {
    const names = await readdir(await readablePath(dirname(pattern), settings));
    const glob = compileRegex(basename(pattern).replace(/[^\w\u0080-\uffff]/g, (sign) => (sign === '*' ? '.*' : sign === '?' ? '.' : `\\${sign}`)));
    const paths = names.map((name) => join(dirname(pattern), name));
    return new Folder(paths, (path) => glob.matcher(basename(path)).matches(), settings);
  }

  /**
   * Pairs each mark with its file, wherever rotation has put it, and adds the files that are new, oldest first.
   * `since` is the time of the last poll: a rotated file that has not changed since then is history.
   */
  async follow(marks: NamedMark[], since: number): Promise<{ followed: Followed[]; unreadable: NamedMark[] }> {
    const family = this.paths.filter((path) => this.matches(path) || this.matches(path.replace(ROTATED, '')));
    const plain = family.filter((path) => !ARCHIVE.test(path));
    if (plain.length > MOST_FILES) throw new Error(`over ${MOST_FILES} files match: narrow the path`);
    const free = new Set(await this.open([...plain, ...marks.map(({ path }) => path)]));
    const followed: Followed[] = [];
    const claim = (mark: NamedMark, among: Iterable<LogFile>, isIt: (file: LogFile) => boolean): boolean => {
      const file = [...among].find((each) => isIt(each) && each.startsLike(mark) && !followed.some((other) => other.file === each));
      if (file) followed.push({ file, name: mark.name, offset: file.compressed ? mark.offset : Math.min(mark.offset, file.size) });
      return !!file && (free.delete(file), true);
    };
    const isSame = (mark: Mark) => (file: LogFile) => file.inode === mark.inode && (file.compressed || file.size >= mark.offset);

    const unreadable: NamedMark[] = [];
    for (const mark of marks.filter((each) => !claim(each, free, isSame(each)))) {
      const isCopy = (file: LogFile): boolean => mark.headLength > 0 && file.path.replace(ROTATED, '') === mark.name && file.path !== mark.name;
      const found =
        claim(mark, free, isCopy) ||
        claim(mark, await this.open(await this.renamed(mark)), isSame(mark)) ||
        claim(mark, await this.open(await this.changedArchives(family, since)), isCopy);
      if (!found && this.failures.length > 0) unreadable.push(mark);
    }
    for (const file of [...free].filter(({ path }) => plain.includes(path))) {
      const original = file.path.replace(ROTATED, '');
      const isRotated = original !== file.path && (!this.matches(file.path) || plain.includes(original));
      // A copy whose original has not been truncated yet, or a second name for the same file.
      const repeats = (other: LogFile): boolean =>
        other.inode === file.inode || (isRotated && other.path === original && other.startsLike(file.markAt(0)));
      if (followed.some((other) => repeats(other.file))) continue;
      const isHistory = isRotated && file.modifiedAt < since;
      followed.push({ file, name: isRotated ? original : file.path, offset: isHistory ? file.size : undefined });
    }
    return { followed: followed.sort((a, b) => Number(a.file.path === a.name) - Number(b.file.path === b.name) || a.file.modifiedAt - b.file.modifiedAt), unreadable };
  }

  async close(): Promise<void> {
    await Promise.all([...this.opened.values()].map(async (file) => file?.close()));
  }

  private async open(paths: string[]): Promise<LogFile[]> {
    for (const path of paths) {
      if (this.opened.has(path)) continue;
      this.opened.set(path, await LogFile.open(path, this.settings).catch((error) => void this.failures.push(error)));
    }
    return paths.flatMap((path) => this.opened.get(path) ?? []);
  }

  private renamed({ inode }: Mark): Promise<string[]> {
    return where(this.paths, ({ ino }) => String(ino) === inode);
  }

  /** Compressing keeps a file's time of change to its content, but not that of its inode. */
  private changedArchives(family: string[], since: number): Promise<string[]> {
    return where(family.filter((path) => path.endsWith('.gz')), ({ ctimeMs }) => ctimeMs >= since);
  }
}

async function where(paths: string[], holds: (stats: { ino: number; ctimeMs: number }) => boolean): Promise<string[]> {
  const verdicts = await Promise.all(paths.map((path) => lstat(path).then(holds, () => false)));
  return paths.filter((_, index) => verdicts[index]);
}
