import { Problem } from '#libs/contracts';
import { MAX_JSON_DEPTH } from '#libs/platform';
import type { Item } from './connector.js';
import { isRecord } from './fields.js';

export const MAX_EVENTS_PER_REQUEST = 250_000;

const [QUOTE, BACKSLASH, COMMA, NEWLINE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,\n[]{}');
const STARTS_LIKE_JSON = /^\s*(\{\s*["}]|\[\s*[[{"\]\d-])/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+[.eE\d+-]*/g;

/** JSON, JSON Lines, or values one after another. An array gives an item for each member. */
export function readJson(text: string, subject: string = 'The body'): Item[] {
  const values = splitValues(text);
  const items = parseAll(values);
  if (items.length === values.length) return items;
  const line = text.slice(0, values[items.length]!.start).split('\n').length;
  throw new Problem(400, `${subject} is not valid JSON or JSON Lines: see the value on line ${line}.`);
}

/** JSON where the whole is JSON. Otherwise each line is an item: a JSON object if it is one, else plain text. */
export function readJsonOrText(text: string): Item[] {
  try {
    if (STARTS_LIKE_JSON.test(text)) return readJson(text);
  } catch (error) {
    if ((error as Problem).status !== 400) throw error;
  }
  const items: Item[] = [];
  for (const [line] of text.matchAll(/[^\r\n]+/g)) {
    if (line.trim() !== '') assertFewEnough(items.push(readLine(line)));
  }
  return items;
}

export function textItem(line: string): Item {
  const fields = { message: line };
  return { fields, json: JSON.stringify(fields), line };
}

export function assertFewEnough(events: number): void {
  if (events > MAX_EVENTS_PER_REQUEST) {
    throw new Problem(413, 'The body holds over 250,000 events. Send it in smaller parts.');
  }
}

function readLine(line: string): Item {
  const json = line.trim();
  const isObject = json.startsWith('{"') || json.startsWith('{ ');
  return (isObject && json.endsWith('}') && splitValues(json).length === 1 && parseItem(json)) || textItem(line);
}

interface Value {
  json: string;
  start: number;
}

/** Up to the first that is not JSON. */
function parseAll(values: Value[]): Item[] {
  const items: Item[] = [];
  for (const { json } of values) {
    const item = parseItem(json);
    if (!item) break;
    items.push(item);
  }
  return items;
}

function parseItem(json: string): Item | undefined {
  try {
    const value: unknown = JSON.parse(
      /[:,[]\s*-?\d{16}/.test(json) ? json.replace(STRING_OR_NUMBER, quoteIfInexact) : json,
    );
    return isRecord(value) ? { fields: value, json } : { fields: { value }, json: `{"value":${json}}` };
  } catch {
    return undefined;
  }
}

/** A 64-bit id would be rounded to a neighbour, so it is read as its digits. */
function quoteIfInexact(token: string): string {
  return /^-?[1-9]\d*$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}

/**
 * Finds each value's own text, which is stored as the payload without being serialised again. It checks the
 * limits before anything is built in memory, and leaves the syntax inside a value to `JSON.parse`.
 */
function splitValues(text: string): Value[] {
  const values: Value[] = [];
  let [depth, start, listStart] = [0, 0, -1];
  const cut = (end: number, next: number): void => {
    const raw = text.slice(start, end);
    const json = raw.trim();
    if (json) assertFewEnough(values.push({ json, start: start + raw.indexOf(json.charAt(0)) }));
    start = next;
  };
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (let inner; ++at < text.length && (inner = text.charCodeAt(at)) !== QUOTE;) {
        if (inner === BACKSLASH) at++;
        else if (inner === NEWLINE) return [...values, { json: '"', start: at }];
      }
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (depth === 0 && code === OPEN_LIST) cut((listStart = at), at + 1);
      if (++depth > MAX_JSON_DEPTH)
        throw new Problem(400, `The JSON is nested more than ${MAX_JSON_DEPTH} levels deep.`);
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
      if (--depth > 0) continue;
      if (depth < 0 || listStart >= 0 !== (code === CLOSE_LIST)) return [...values, { json: '}', start: at }];
      cut(listStart >= 0 ? at : at + 1, at + 1);
      listStart = -1;
    } else if (listStart >= 0 ? code === COMMA && depth === 1 : code === NEWLINE && depth === 0) {
      cut(at, at + 1);
    }
  }
  cut(text.length, text.length);
  return listStart >= 0 ? [...values, { json: '[', start: listStart }] : values;
}
