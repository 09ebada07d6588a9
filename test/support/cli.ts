import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { Child } from './child.js';
import { Client } from './client.js';
import { FIRSTLOOK } from './up-process.js';
import { freePort } from './wait.js';

/** Runs one `firstlook` command to its end, with none of this shell's settings. */
export function firstlook(args, { env = {}, input = '' } = {}): Promise<any> {
  return new Promise((resolve) => {
    const options = { env: { PATH: process.env.PATH, HOME: '/nonexistent', ...env } };
    const child = execFile(process.execPath, [FIRSTLOOK, ...args.map(String)], options, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}

/** A folder for the test file, and commands that keep running. All are gone when the file ends. */
export function useScratch() {
  const root = mkdtempSync(join(tmpdir(), 'firstlook-cli-'));
  const children = [];
  afterAll(async () => {
    await Promise.all(children.map((child) => child.stop()));
    rmSync(root, { recursive: true, force: true });
  });

  async function start(args, env = {}) {
    const port = await freePort();
    const child = new Child(process.execPath, [FIRSTLOOK, ...args, '--port', port], {
      env: { PATH: process.env.PATH, ...env },
    });
    children.push(child);
    const url = `http://127.0.0.1:${port}`;
    await child.untilAnswering(`${url}/health`);
    return { child, url, port };
  }

  /** `firstlook up` with nothing set, signed in by the link that it prints. */
  async function up(folder, env = {}) {
    const { child, url, port } = await start(['up', '--data-dir', folder], env);
    await child.until('its greeting', () => child.output.includes('is running'));
    return { child, port, api: new Client(url, /\?token=(\w+)/.exec(child.output)?.[1] ?? '') };
  }

  return { path: (...parts) => join(root, ...parts), start, up };
}
