import { HOUR, MINUTE } from '#libs/contracts';
import { OutboundError } from '#libs/platform';

function answerBehind(error: unknown): OutboundError | undefined {
  if (error instanceof OutboundError) return error;
  return error instanceof Error ? answerBehind(error.cause) : undefined;
}

export function askedWait(error: unknown): number | undefined {
  return answerBehind(error)?.retryAfterMs;
}

/**
 * Doubles while a server is down or overloaded. An outage is tried again within a minute, so that its end is soon
 * seen. A fault that waiting does not mend, such as one bad query among many, keeps the usual pace.
 */
export function waitAfter(error: unknown, failures: number, intervalMs: number): number {
  const answer = answerBehind(error);
  if (answer?.retryAfterMs !== undefined) return Math.max(intervalMs, answer.retryAfterMs);
  if (!answer?.transient) return intervalMs;
  return Math.max(intervalMs, Math.min(intervalMs * 2 ** (failures - 1), answer.status === 429 ? HOUR : MINUTE));
}
