import { DAY, SECOND } from '#libs/contracts';

/** The wait that a `Retry-After` header asks for, as seconds or as an HTTP date, up to a day. */
export function parseRetryAfter(header: string | null | undefined, now: number = Date.now()): number | undefined {
  const text = header?.trim() ?? '';
  let wait = NaN;
  if (/^\d+(\.\d+)?$/.test(text)) wait = Number(text) * SECOND;
  else if (/^[a-z]{3}/i.test(text)) wait = Date.parse(text.endsWith('GMT') ? text : `${text} GMT`) - now;
  return Number.isNaN(wait) ? undefined : Math.min(Math.max(0, Math.ceil(wait)), DAY);
}
