import type { Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** The bytes on disk of each directory, with all that is below it, and of each large file. Children come first. */
export type Sizes = Map<string, { bytes: number; isFile: boolean }>;

export interface Share {
  directory: string;
  /** What it holds that no deeper share accounts for. */
  bytes: number;
  /** A deeper share has been taken out of it. */
  isRest: boolean;
  /** The file that has most of that, if one does. */
  file?: { path: string; bytes: number };
}

/** Anything smaller is counted only in its parent, which bounds the memory that a scan needs. */
const SMALLEST_KEPT = 256 * 1024;
const BLOCK_BYTES = 512;
const BATCH = 32;

/**
 * Like `du -x`: it follows no link, stays on one filesystem, and counts a file with several names once. It does not
 * so much as look at `mountpoints`, since a dead network mount never answers.
 */
export async function measure(
  folders: string[],
  mountpoints: ReadonlySet<string>,
  signal: AbortSignal,
): Promise<{ sizes: Sizes; unreadable: number }> {
  const sizes: Sizes = new Map();
  const linked = new Set<number>();
  let unreadable = 0;
  const passOver = (error: NodeJS.ErrnoException): undefined => void (error.code !== 'ENOENT' && unreadable++);
  const keep = (path: string, bytes: number, isFile: boolean): number => {
    if (bytes >= SMALLEST_KEPT) sizes.set(path, { bytes, isFile });
    return bytes;
  };
  const sizeOf = async (path: string, stats: Stats): Promise<number> => {
    let bytes = stats.blocks * BLOCK_BYTES;
    if (!stats.isDirectory()) {
      const isCounted = linked.has(stats.ino);
      if (stats.nlink > 1) linked.add(stats.ino);
      return isCounted ? 0 : keep(path, bytes, true);
    }
    const names = (await readdir(path).catch(passOver)) ?? [];
    for (let from = 0; from < names.length; from += BATCH) {
      signal.throwIfAborted();
      const children = names
        .slice(from, from + BATCH)
        .map((name) => join(path, name))
        .filter((child) => !mountpoints.has(child));
      const found = await Promise.all(children.map((child) => lstat(child).catch(passOver)));
      for (const [index, own] of found.entries())
        if (own?.dev === stats.dev) bytes += await sizeOf(children[index]!, own);
    }
    return keep(path, bytes, false);
  };
  for (const folder of folders) await sizeOf(folder, await lstat(folder));
  return { sizes, unreadable };
}

/**
 * The deepest directories that each account for a tenth of the growth since `before`, largest first. With no
 * `before`, of the whole size. So a thousand small directories that grow together are named by their parent.
 */
export function sharesOf(now: Sizes, before: Sizes = new Map()): Share[] {
  const growthOf = (path: string): number => now.get(path)!.bytes - (before.get(path)?.bytes ?? 0);
  const directories = [...now].filter(([, { isFile }]) => !isFile).map(([path]) => path);
  const threshold = Math.max(SMALLEST_KEPT, directories.reduce((most, path) => Math.max(most, growthOf(path)), 0) / 10);
  const accounted = new Map<string, number>();
  const topFiles = new Map<string, Share['file']>();
  const shares: Share[] = [];
  for (const [path, { isFile }] of now) {
    const parent = dirname(path);
    const below = accounted.get(path) ?? 0;
    const bytes = growthOf(path) - below;
    if (isFile) {
      if (bytes > (topFiles.get(parent)?.bytes ?? 0)) topFiles.set(parent, { path, bytes });
      continue;
    }
    const file = topFiles.get(path);
    if (bytes >= threshold)
      shares.push({
        directory: path,
        bytes,
        isRest: below > 0,
        file: file && file.bytes * 2 >= bytes ? file : undefined,
      });
    accounted.set(parent, (accounted.get(parent) ?? 0) + below + (bytes >= threshold ? bytes : 0));
  }
  return shares.sort((a, b) => b.bytes - a.bytes).slice(0, 5);
}
