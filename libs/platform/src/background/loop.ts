import { logFailure } from '../telemetry/log.js';

/** One pass. `true` asks for another at once; a number, for another after that many milliseconds. */
export type Pass = (signal: AbortSignal) => Promise<boolean | number | void>;

const AFTER_FAILURE_MS = 1000;

/** Repeats a pass until the signal aborts. Passes never overlap, and one that fails is logged and tried again. */
export class Loop {
  private woken = false;
  private interrupt?: () => void;

  constructor(
    private readonly name: string,
    private readonly intervalMs: number,
    private readonly pass: Pass,
  ) {}

  /** Starts the next pass now, or as soon as the current one ends. */
  wake(): void {
    this.woken = true;
    this.interrupt?.();
  }

  async run(signal: AbortSignal): Promise<void> {
    const stop = (): void => this.wake();
    signal.addEventListener('abort', stop);
    while (!signal.aborted) {
      this.woken = false;
      try {
        const next = await this.pass(signal);
        if (next !== true) await this.rest(typeof next === 'number' ? next : this.intervalMs);
      } catch (error) {
        if (signal.aborted) break;
        logFailure({ loop: this.name }, error);
        this.woken = false;
        await this.rest(Math.max(AFTER_FAILURE_MS, Math.min(this.intervalMs, 30 * AFTER_FAILURE_MS)));
      }
    }
    signal.removeEventListener('abort', stop);
  }

  private async rest(ms: number): Promise<void> {
    if (this.woken) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, Math.min(ms, 2 ** 31 - 1));
      this.interrupt = () => resolve(clearTimeout(timer));
    });
  }
}
