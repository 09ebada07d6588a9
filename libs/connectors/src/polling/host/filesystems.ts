import { readFile, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isWithin } from '../shared/allowed-paths.js';

export interface Filesystem {
  mountpoint: string;
  /** The parts of it that may be scanned. */
  folders: string[];
}

export interface Usage {
  usedBytes: number;
  freeBytes: number;
  usedPct: number;
  /** Unset where a filesystem makes inodes as it needs them. */
  inodesUsedPct?: number;
}

/** Empty where there is no /proc. A network mount is not a disk: it is watched only if it is named. */
export async function listMounts(): Promise<{ path: string; isWritableDisk: boolean }[]> {
  const table = await readFile('/proc/self/mounts', 'utf8').catch(() => '');
  return [...table.matchAll(/^(\S+) (\S+) (\S+) (r[ow])/gm)].map(([, device, path, type, mode]) => ({
    path: path!.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8))),
    isWritableDisk: mode === 'rw' && (device!.startsWith('/dev/') || type === 'zfs'),
  }));
}

async function mountpointOf(path: string, device: number): Promise<string> {
  const parent = dirname(path);
  return parent !== path && (await stat(parent)).dev === device ? mountpointOf(parent, device) : path;
}

/** Those that hold these folders, and the disks that are mounted below them, each once. */
export async function filesystemsOf(folders: string[]): Promise<Filesystem[]> {
  const disks = (await listMounts()).filter((mount) => mount.isWritableDisk).map(({ path }) => path);
  const below = disks.filter((path) => folders.some((folder) => isWithin(folder, path)));
  const found = new Map<number, Filesystem>();
  for (const path of [...folders, ...below].sort((a, b) => a.length - b.length)) {
    const stats = await (folders.includes(path) ? stat(path) : stat(path).catch(() => undefined));
    if (!stats?.isDirectory()) continue;
    const known = found.get(stats.dev) ?? { mountpoint: await mountpointOf(path, stats.dev), folders: [] };
    if (!known.folders.some((folder) => isWithin(folder, path))) known.folders.push(path);
    found.set(stats.dev, known);
  }
  return [...found.values()];
}

/** As `df` counts: the blocks reserved for root are not free, so 100% is when programs can no longer write. */
export async function usageOf({ folders }: Filesystem): Promise<Usage> {
  const { blocks, bfree, bavail, bsize, files, ffree } = await statfs(folders[0]!);
  const used = blocks - bfree;
  return {
    usedBytes: used * bsize,
    freeBytes: bavail * bsize,
    usedPct: (100 * used) / (used + bavail || 1),
    inodesUsedPct: files > 0 ? (100 * (files - ffree)) / files : undefined,
  };
}
