import { DAY } from '#libs/contracts';
import type { Folder } from './folder.js';
import type { LogFile, Mark } from './log-file.js';

/** `name` is the path that the file had while it was being written. */
export type NamedMark = Mark & { name: string };

export interface Followed {
  file: LogFile;
  name: string;
  /** Unset for a file that is new. */
  offset?: number;
}

/** What rotation adds to a name: `.1`, `-20260101`, `.2026-01-01` or `.old`, and perhaps `.gz`. */
const ROTATED = /[.-](\d[\d_-]*|old)(\.gz)?$/;
const ARCHIVE = /\.(gz|xz|bz2|zst|zip)$/;
const MOST_FILES = 500;
/** A program that was not told to reopen its log goes on writing to the rotated file. */
const ROTATED_IS_WATCHED = 7 * DAY;

function originalOf(path: string): string {
  return path.replace(ROTATED, '');
}

/**
 * Pairs each mark with its file, wherever rotation has put it, and adds the files that are new, oldest first.
 * `since` is the time of the last poll: a rotated file that has not changed since then is history.
 */
export async function followFiles(
  folder: Folder,
  marks: NamedMark[],
  since: number,
): Promise<{ followed: Followed[]; lost: NamedMark[] }> {
  const family = new Set(folder.paths.filter((path) => folder.matches(path) || folder.matches(originalOf(path))));
  const isRotated = (path: string): boolean =>
    originalOf(path) !== path && (!folder.matches(path) || family.has(originalOf(path)));
  const plain = [...family].filter((path) => !ARCHIVE.test(path));
  const live = plain.filter((path) => !isRotated(path));
  if (live.length > MOST_FILES) throw new Error(`over ${MOST_FILES} files match: narrow the path`);
  const watchedSince = Math.min(since, Date.now()) - ROTATED_IS_WATCHED;
  const present = [
    ...(await folder.open(live)),
    ...(await folder.openWhere(plain.filter(isRotated), ({ mtimeMs }) => mtimeMs > watchedSince)),
  ];
  const archives = [...family].filter((path) => path.endsWith('.gz'));
  const { followed, lost } = await findMarked(marks, [
    async (mark) => [...present, ...(await folder.open([mark.path]))].filter((file) => isSame(file, mark)),
    (mark) => present.filter((file) => isCopy(file, mark)),
    async (mark) =>
      (await folder.openWhere(folder.paths, ({ ino }) => String(ino) === mark.inode)).filter((file) =>
        isSame(file, mark),
      ),
    // Compressing keeps a file's time of modification, but not that of its inode.
    async (mark) =>
      (await folder.openWhere(archives, ({ ctimeMs }) => ctimeMs >= since)).filter((file) => isCopy(file, mark)),
  ]);

  for (const file of present) {
    const name = isRotated(file.path) ? originalOf(file.path) : file.path;
    // A second name for the same file, or a copy whose original has not been truncated yet.
    const repeats = ({ file: other }: Followed): boolean =>
      other.inode === file.inode || (name !== file.path && other.path === name && other.startsLike(file.markAt(0)));
    if (followed.some(repeats)) continue;
    followed.push({ file, name, offset: name !== file.path && file.modifiedAt < since ? file.size : undefined });
  }
  const isDone = ({ file, name, offset }: Followed): boolean =>
    name !== file.path && offset === file.size && file.modifiedAt <= watchedSince;
  return { followed: followed.filter((each) => !isDone(each)).sort(oldestFirst), lost };
}

function isSame(file: LogFile, mark: Mark): boolean {
  return file.inode === mark.inode && (file.compressed || file.size >= mark.offset) && file.startsLike(mark);
}

function isCopy(file: LogFile, mark: NamedMark): boolean {
  return mark.headLength > 0 && file.path !== mark.name && originalOf(file.path) === mark.name && file.startsLike(mark);
}

/** Every mark gets the surer searches before any gets the next. */
async function findMarked(
  marks: NamedMark[],
  searches: ((mark: NamedMark) => LogFile[] | Promise<LogFile[]>)[],
): Promise<{ followed: Followed[]; lost: NamedMark[] }> {
  const found = new Map<LogFile, Followed>();
  const lost = new Set(marks);
  for (const search of searches) {
    for (const mark of lost) {
      const file = (await search(mark)).find((each) => !found.has(each));
      if (!file) continue;
      found.set(file, {
        file,
        name: mark.name,
        offset: file.compressed ? mark.offset : Math.min(mark.offset, file.size),
      });
      lost.delete(mark);
    }
  }
  return { followed: [...found.values()], lost: [...lost] };
}

/** Rotated files come before live ones, and of two with the same time, `.2` before `.1`. */
function oldestFirst(a: Followed, b: Followed): number {
  return (
    Number(a.file.path === a.name) - Number(b.file.path === b.name) ||
    a.file.modifiedAt - b.file.modifiedAt ||
    b.file.path.localeCompare(a.file.path, 'en', { numeric: true })
  );
}
