import { randomBytes } from 'node:crypto';
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statfsSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';

export type SecretName = 'auth_token' | 'secret_key';

export interface DiskSpace {
  total: number;
  free: number;
}

/** Where one instance keeps its database, its admin token and its secret key. */
export class DataFolder {
  constructor(readonly path: string) {}

  create(): void {
    try {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      accessSync(this.path, constants.W_OK | constants.X_OK);
    } catch (error) {
      const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
      throw new Error(`Cannot write to the data folder ${this.path} (${reason}); choose another with --data-dir.`);
    }
  }

  readSecret(name: SecretName): string | undefined {
    const file = join(this.path, name);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() || undefined : undefined;
  }

  writeSecret(name: SecretName, value: string): void {
    const file = join(this.path, name);
    writeFileSync(`${file}.new`, `${value}\n`, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }

  /** The stored secret, generated on first use. */
  secret(name: SecretName): string {
    if (!this.readSecret(name)) this.writeSecret(name, randomBytes(24).toString('hex'));
    return this.readSecret(name)!;
  }

  space(): DiskSpace {
    const { blocks, bfree, bavail, bsize } = statfsSync(this.path);
    // As `df` counts: blocks that are reserved for root are of no use to PostgreSQL.
    return { total: (blocks - bfree + bavail) * bsize, free: bavail * bsize };
  }
}

export const MEGABYTE = 2 ** 20;

export function describeNearlyFull(path: string, { total, free }: DiskSpace): string | undefined {
  if (free > total / 10 && free > 200 * MEGABYTE) return undefined;
  const left = Math.floor(free / MEGABYTE).toLocaleString('en-US');
  return `The disk of ${path} is nearly full (${left} MB left); free some space or shorten FIRSTLOOK_RETENTION, or ingest will pause.`;
}
