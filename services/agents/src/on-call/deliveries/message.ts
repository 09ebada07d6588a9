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
