/** PostgreSQL stores neither NUL nor half of a surrogate pair. */
export function cleanText(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

/** `cleanText` on every key and string of a JSON value. */
export function cleanJson<T>(value: T): T {
  if (typeof value === 'string') return cleanText(value) as T;
  if (Array.isArray(value)) return value.map(cleanJson) as T;
  if (value === null || typeof value !== 'object' || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [cleanText(key), cleanJson(item)])) as T;
}

const graphemes = new Intl.Segmenter();

/** At most `limit` UTF-16 units, the marker included, never splitting what a reader sees as one character. */
export function cutText(text: string, limit: number, marker: string = '…'): string {
  if (text.length <= limit) return text;
  const room = Math.max(0, limit - marker.length);
  const from = Math.max(0, room - 64);
  const straddling = graphemes.segment(text.slice(from, room + 2)).containing(room - from);
  return text.slice(0, from + (straddling?.index ?? 0)).toWellFormed() + marker;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

export function plural(count: number, noun: string, many: string = `${noun}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? noun : many}`;
}

/** An error's message with its causes, as in `fetch failed: connect ECONNREFUSED 127.0.0.1:9090`. */
export function describeError(error: unknown): string {
  const { message, code, cause } = Object(error) as { message?: string; code?: string; cause?: unknown };
  const own = message || code || String(error);
  const deeper = cause === undefined ? '' : describeError(cause);
  return own.includes(deeper) ? own : `${own.replace(/\.$/, '')}: ${deeper}`;
}
