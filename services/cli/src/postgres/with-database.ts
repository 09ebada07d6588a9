import type { DataFolder } from '../folder/data-folder.js';
import { type FolderLock, lockFolder } from '../folder/lock.js';
import { PrivatePostgres } from './private-postgres.js';

export async function withFolder<Result>(
  folder: DataFolder,
  work: (lock: FolderLock) => Promise<Result>,
): Promise<Result> {
  folder.create();
  const lock = await lockFolder(folder.path);
  try {
    return await work(lock);
  } finally {
    lock.release();
  }
}

export function outsideDatabaseUrl(): string | undefined {
  return process.env.DATABASE_URL?.trim() || undefined;
}

/** `DATABASE_URL`, or the folder's private PostgreSQL for as long as the work lasts. */
export async function withDatabase<Result>(
  folder: DataFolder,
  work: (url: string) => Promise<Result>,
  oldestVersion?: number,
): Promise<Result> {
  const outside = outsideDatabaseUrl();
  if (outside) return work(outside);
  const postgres = await PrivatePostgres.start(folder, { oldestVersion });
  try {
    return await work(postgres.url);
  } finally {
    await postgres.stop();
  }
}
