import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from './wait.js';

/** A program that a test started, with its output kept for failure messages. */
export class Child {
  output = '';
  process;
  exited;

  constructor(program, args, options = {}) {
    this.process = spawn(program, args.map(String), { stdio: ['ignore', 'pipe', 'pipe'], ...options });
    for (const stream of [this.process.stdout, this.process.stderr]) {
      stream.on('data', (chunk) => (this.output = (this.output + chunk).slice(-1_000_000)));
    }
    this.exited = once(this.process, 'exit');
  }

  get running() {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  async until(what, probe, seconds = 100) {
    const checked = () => {
      if (!this.running) throw new Error(`it exited before ${what}:\n${this.output.slice(-3000)}`);
      return probe();
    };
    await until(what, checked, seconds);
    return this;
  }

  untilAnswering(url) {
    return this.until(`an answer from ${url}`, () =>
      fetch(url).then(
        (response) => response.ok,
        () => false,
      ),
    );
  }

  async stop(signal = 'SIGTERM') {
    this.process.kill(signal);
    this.process.kill('SIGCONT');
    const force = setTimeout(() => this.process.kill('SIGKILL'), 30_000);
    await this.exited;
    clearTimeout(force);
  }
}
