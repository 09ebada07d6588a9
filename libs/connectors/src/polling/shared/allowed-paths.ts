import { realpath } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { z } from 'zod';
import type { Config as Settings } from '#libs/platform';

export const absolutePathSchema = z
  .string()
  .trim()
  .max(4096)
  .refine((path) => isAbsolute(path) && !path.includes('\0'), 'must be an absolute path');

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** With every symbolic link followed, as far as the path exists. */
async function realPlace(path: string): Promise<string> {
  return realpath(path).catch(async () => join(await realPlace(dirname(path)), basename(path)));
}

export function allowedFolders({ allow_paths = '' }: Settings): Promise<string[]> {
  const folders = allow_paths.split(delimiter).filter((folder) => folder.trim());
  return Promise.all(folders.map((folder) => realPlace(resolve(folder.trim()))));
}

/** The real path. The refusal is the same whether or not the path exists. */
export async function allowedPath(path: string, settings: Settings): Promise<string> {
  const real = await realPlace(resolve(path));
  if ((await allowedFolders(settings)).some((folder) => isWithin(folder, real))) return real;
  throw new Error(`${path} is not under a folder in FIRSTLOOK_ALLOW_PATHS, which is set when Firstlook starts`);
}

/** The data folder holds the admin token and the secret key, and may well lie under an allowed folder. */
export async function readablePath(path: string, settings: Settings): Promise<string> {
  const real = await allowedPath(path, settings);
  if (settings.home && isWithin(await realPlace(resolve(settings.home)), real)) {
    throw new Error(`${path} is in Firstlook's own data folder`);
  }
  return real;
}
