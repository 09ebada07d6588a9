import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Child } from '../support/child.js';
import { ADMIN_TOKEN, Client } from '../support/client.js';
import { ROOT } from '../support/root.js';
import { freePort } from '../support/wait.js';

export const TARES_VERSION = '1.51.1';

const VENV = join(ROOT, '.cache/tares');

/** The path of one of Tares's programs. The first call installs it from PyPI, which needs Python 3.11. */
export function taresProgram(name) {
  if (!existsSync(join(VENV, 'bin/tares'))) {
    execFileSync('python3', ['-m', 'venv', VENV], { stdio: 'inherit' });
    execFileSync(join(VENV, 'bin/pip'), ['install', '--quiet', `tares==${TARES_VERSION}`], { stdio: 'inherit' });
  }
  return join(VENV, 'bin', name);
}

/**
 * Runs `work` against a new Tares on loopback, and answers its result. Tares sees none of this process's environment,
 * so it has no model, Slack or tracing to call unless `env` gives it one.
 */
export async function withTares(work, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tares-'));
  const port = await freePort();
  const child = new Child(taresProgram('tares'), ['up', '--port', port, '--data-dir', folder, '--auth'], {
    cwd: folder,
    env: { HOME: folder, TARES_AUTH_TOKEN: ADMIN_TOKEN, TARES_OTLP_GRPC_PORT: 'off', ...env },
  });
  try {
    await child.untilAnswering(`http://127.0.0.1:${port}/health`);
    return await work(new Client(`http://127.0.0.1:${port}`));
  } finally {
    await child.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
