import { basename } from 'node:path';
import { formatDuration, MINUTE, plural, SECOND } from '#libs/contracts';
import { withTimeout } from '#libs/platform';
import { type Filesystem, listMounts, usageOf } from './filesystems.js';
import { formatBytes, type Reading } from './reading.js';
import { measure, type Share, sharesOf, type Sizes } from './sizes.js';

interface Scan {
  at: number;
  sizes: Sizes;
  usedBytes: number;
}

/** Scanning takes at most a twentieth of the time. */
const REST_PER_SCAN = 19;
const LARGEST_EVERY = 10 * MINUTE;
/** Less than this is the usual churn of a filesystem's other users. */
const SMALLEST_UNEXPLAINED = 512 * 1024 * 1024;

/** Says what fills one filesystem. A long scan goes on between polls, so that it never holds up the usage figures. */
export class GrowthWatch {
  private baseline?: Scan;
  private running?: Promise<Reading[]>;
  private restUntil = 0;
  private largestAt = 0;

  /** What a scan has found since the last call. */
  async readings(filesystem: Filesystem, signal: AbortSignal): Promise<Reading[]> {
    if (!this.running && Date.now() < this.restUntil) return [];
    const scan = (this.running ??= this.scan(filesystem, signal));
    const ended = await withTimeout(Promise.allSettled([scan]), SECOND).catch(() => false);
    if (!ended) return [];
    this.running = undefined;
    return scan;
  }

  private async scan(filesystem: Filesystem, signal: AbortSignal): Promise<Reading[]> {
    const at = Date.now();
    const mountpoints = new Set((await listMounts()).map(({ path }) => path));
    const { sizes, unreadable } = await measure(filesystem.folders, mountpoints, signal);
    const scan = { at, sizes, usedBytes: (await usageOf(filesystem)).usedBytes };
    this.restUntil = Date.now() + REST_PER_SCAN * (Date.now() - at);
    const readings = this.baseline ? growth(filesystem, this.baseline, scan) : [];
    // Slow growth adds up against the same baseline until it is worth a line.
    if (!this.baseline || readings.length > 0 || shrank(filesystem, this.baseline, scan)) this.baseline = scan;
    if (at - this.largestAt < LARGEST_EVERY) return readings;
    this.largestAt = at;
    return [...readings, ...largest(filesystem, sizes, unreadable)];
  }
}

function totalOf({ folders }: Filesystem, { sizes }: Scan): number {
  return folders.reduce((sum, folder) => sum + (sizes.get(folder)?.bytes ?? 0), 0);
}

function shrank(filesystem: Filesystem, before: Scan, now: Scan): boolean {
  return totalOf(filesystem, now) < totalOf(filesystem, before);
}

function placeOf({ directory, isRest }: Share): string {
  return isRest ? `the rest of ${directory}` : directory;
}

function mostly({ file }: Share): string {
  return file ? `, mostly ${basename(file.path)}` : '';
}

function growth(filesystem: Filesystem, before: Scan, now: Scan): Reading[] {
  const { mountpoint } = filesystem;
  const span = formatDuration(Math.max(SECOND, now.at - before.at));
  const readings = sharesOf(now.sizes, before.sizes).map((share): Reading => {
    const size = share.isRest ? '' : ` to ${formatBytes(now.sizes.get(share.directory)!.bytes)}`;
    return {
      kind: 'log',
      type: 'directory_growth',
      text: `${placeOf(share)} grew by ${formatBytes(share.bytes)} in ${span}${size}${mostly(share)}`,
      labels: { mountpoint, directory: share.directory },
      numbers: { grown_bytes: share.bytes },
    };
  });
  const grown = now.usedBytes - before.usedBytes;
  const unexplained = grown - (totalOf(filesystem, now) - totalOf(filesystem, before));
  if (unexplained < Math.max(SMALLEST_UNEXPLAINED, grown / 2)) return readings;
  const text = `${mountpoint} grew by ${formatBytes(unexplained)} in ${span} that no scanned folder shows: look elsewhere on it, or for deleted files that are still open`;
  return [...readings, { kind: 'log', type: 'directory_growth', text, labels: { mountpoint } }];
}

function largest({ mountpoint }: Filesystem, sizes: Sizes, unreadable: number): Reading[] {
  const shares = sharesOf(sizes).map((share) => `${placeOf(share)} ${formatBytes(share.bytes)}${mostly(share)}`);
  if (unreadable > 0) shares.push(`${plural(unreadable, 'path')} could not be read`);
  if (shares.length === 0) return [];
  return [
    {
      kind: 'log',
      type: 'directory_sizes',
      text: `largest on ${mountpoint}: ${shares.join('; ')}`,
      labels: { mountpoint },
    },
  ];
}
