import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child } from './child.js';
import { findProgram } from './find-program.js';
import { StubServer } from './stub-server.js';
import { freePort } from './wait.js';

/** A real Prometheus that scrapes `metrics`, which a test may change, and evaluates `rules`, several times a second. */
export class ScrapingPrometheus {
  target = new StubServer(() => ({ headers: { 'content-type': 'text/plain; version=0.0.4' }, body: this.metrics }));
  url = '';
  folder;
  metrics;
  rules;
  child;

  constructor(folder, metrics, rules = []) {
    Object.assign(this, { folder, metrics, rules });
  }

  async start() {
    await this.target.start();
    const config = {
      global: { scrape_interval: '250ms', evaluation_interval: '250ms' },
      rule_files: ['rules.yml'],
      scrape_configs: [{ job_name: 'test', static_configs: [{ targets: [new URL(this.target.url).host] }] }],
    };
    writeFileSync(join(this.folder, 'rules.yml'), JSON.stringify({ groups: [{ name: 'all', rules: this.rules }] }));
    writeFileSync(join(this.folder, 'prometheus.yml'), JSON.stringify(config));
    const address = `127.0.0.1:${await freePort()}`;
    const args = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
    this.url = `http://${address}`;
    this.child = new Child(findProgram('prometheus'), args, { cwd: this.folder });
    await this.child.untilAnswering(`${this.url}/-/ready`);
  }

  async stop() {
    await this.child?.stop('SIGKILL');
    await this.target.stop();
  }
}
