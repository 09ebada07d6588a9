import type { Notice } from '#libs/contracts';

/** A notice on its way out. */
export interface Message extends Omit<Notice, 'path'> {
  id: string;
  link: string;
  page_id: string | null;
  /** The receipt of the first message of its page. */
  thread: string | null;
}

/** An answer is read only for its status, its error or its receipt. */
export const POST_JSON = { method: 'POST', timeoutMs: 10_000, maxBytes: 256 * 1024, truncate: true } as const;
export const JSON_TYPE = { 'content-type': 'application/json; charset=utf-8' };

/** For programs. The id and the time are in the body, so a signature covers them and a receiver can refuse a replay. */
export function jsonOf({ id, event, page_id, link, fields }: Message): string {
  return JSON.stringify({
    event,
    ...fields,
    link,
    delivery_id: id,
    sent_at: new Date(),
    dedup_key: page_id ?? undefined,
  });
}
