import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Account } from './account.js';
import { download, downloadedFolders, MAJOR_VERSIONS } from './download.js';

/** Where these versions may be: the PATH, then the folders of Debian, Red Hat and Homebrew, then our downloads. */
export function binaryFolders(home: string, majors: number[] = MAJOR_VERSIONS): string[] {
  const packaged = majors.flatMap((major) => [
    `/usr/lib/postgresql/${major}/bin`,
    `/usr/pgsql-${major}/bin`,
    `/opt/homebrew/opt/postgresql@${major}/bin`,
    `/usr/local/opt/postgresql@${major}/bin`,
  ]);
  return [
    ...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute),
    ...packaged,
    ...majors.flatMap((major) => downloadedFolders(home, major)),
  ];
}

/** NaN for a program that is missing, or that this account cannot run. */
export function majorVersionOf(program: string, account: Account = {}): number {
  if (!existsSync(program)) return NaN;
  const { stdout } = spawnSync(program, ['--version'], { ...account, cwd: '/', encoding: 'utf8' });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout ?? '')?.[1]);
}

/** The folder with `initdb` and `postgres`: of the version that wrote the data, or of any for new data. */
export async function serverBinaries(
  home: string,
  account: Account,
  recorded?: number,
  oldest: number = 0,
): Promise<string> {
  const majors = MAJOR_VERSIONS.filter((major) => (recorded === undefined ? major >= oldest : major === recorded));
  const [newest] = majors;
  if (newest === undefined) {
    const supported = `${MAJOR_VERSIONS.at(-1)} to ${MAJOR_VERSIONS[0]}`;
    throw new Error(
      `The data in ${home} is for PostgreSQL ${recorded}, and Firstlook runs ${supported}; run that version yourself and set DATABASE_URL.`,
    );
  }
  const usable = (folder: string): boolean =>
    existsSync(join(folder, 'initdb')) && majors.includes(majorVersionOf(join(folder, 'postgres'), account));
  const folder = binaryFolders(home, majors).find(usable) ?? (await download(home, newest, usable));
  if (folder) return folder;
  throw new Error(
    recorded === undefined
      ? 'PostgreSQL is not installed and could not be downloaded; install it, or set DATABASE_URL.'
      : `The data in ${home} is for PostgreSQL ${recorded}, which is not installed and could not be downloaded; install that version.`,
  );
}
