import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';
import { Child } from './child.js';
import { findProgram } from './find-program.js';
import { freePort } from './wait.js';

/** Starts the real Prometheus and Alertmanager on loopback, and stops them when the suite ends. */
export function useMonitoring() {
  const children = [];
  let folder;
  afterAll(async () => {
    await Promise.all(children.map((child) => child.stop('SIGKILL')));
    if (folder) rmSync(folder, { recursive: true, force: true });
  });

  /** Writes a file, given as text or as an object, and answers its path. */
  function file(name, content) {
    folder ??= mkdtempSync(join(tmpdir(), 'firstlook-monitoring-'));
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
    return join(folder, name);
  }

  async function start(program, config, storageFlag, ...flags) {
    const address = `127.0.0.1:${await freePort()}`;
    const path = file(`${program}.yml`, config);
    flags.push(`--config.file=${path}`, `--web.listen-address=${address}`, `${storageFlag}=${path}.data`);
    children.push(new Child(findProgram(program), flags));
    await children.at(-1).untilAnswering(`http://${address}/-/ready`);
    return address;
  }

  return {
    file,
    prometheus: (config) => start('prometheus', config, '--storage.tsdb.path'),
    alertmanager: (config) => start('prometheus-alertmanager', config, '--storage.path', '--cluster.listen-address='),
  };
}
