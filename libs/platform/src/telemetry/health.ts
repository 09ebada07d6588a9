import { Injectable } from '@nestjs/common';
import { describeError, type HealthReport } from '#libs/contracts';
import { withTimeout } from '../background/timeout.js';
import { VERSION } from '../config/index.js';
import { log } from './log.js';

/** Nothing to say means healthy. A check that throws or hangs counts as `down`. */
export type HealthCheck = () => Promise<HealthNote | void> | HealthNote | void;
export type HealthNote = Partial<Pick<HealthReport, 'status' | 'detail' | 'pct_used'>>;

const CHECK_TIMEOUT_MS = 3000;

@Injectable()
export class Health {
  private readonly checks = new Map<string, HealthCheck>();
  draining = false;

  /** `/health` is public, so a check's `detail` must name no host, source or entity. */
  watch(name: string, check: HealthCheck): void {
    this.checks.set(name, check);
  }

  async report(): Promise<HealthReport> {
    const notes = await Promise.all([...this.checks].map(([name, check]) => attempt(name, check)));
    const worst = (['down', 'degraded'] as const).find((status) => notes.some((note) => note.status === status));
    return {
      status: worst ?? 'ok',
      auth_required: true,
      sources: [],
      pct_used: notes.find((note) => note.pct_used != null)?.pct_used ?? null,
      version: VERSION,
      uptime_seconds: Math.round(process.uptime()),
      detail: notes.flatMap((note) => note.detail ?? []).join(' ') || undefined,
    };
  }
}

async function attempt(name: string, check: HealthCheck): Promise<HealthNote> {
  try {
    return (await withTimeout(Promise.resolve(check()), CHECK_TIMEOUT_MS)) ?? {};
  } catch (error) {
    log.warn({ check: name }, describeError(error));
    return { status: 'down', detail: `The ${name} does not answer.` };
  }
}
