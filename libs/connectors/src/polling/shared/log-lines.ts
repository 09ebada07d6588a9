import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { z } from 'zod';
import { labelValueSchema } from '#libs/contracts';
import { compileRegex, type Draft, levelOf, readJson, regexSchema } from '../../core/index.js';

export const lineSettings = {
  match: regexSchema.optional().describe('Keeps only the lines that match, in any letter case.'),
  drop: regexSchema.optional().describe('Leaves out the lines that match, in any letter case.'),
  key: labelValueSchema.optional().describe('The entity of a line, where no label is primary.'),
  label_pattern: regexSchema.optional().describe('Its named groups become fields that labels can read.'),
};
export type LineSettings = z.infer<z.ZodObject<typeof lineSettings>>;

const LEVEL_WORD = /\b(trace|debug|info|warn|error|fatal|crit)(?:(?<=warn)ing|(?<=crit)ical)?\b/i;
/** A level that the logger put there, and not a word in a sentence such as "no error found". */
const STATED_LEVEL =
  /\b(?:level|lvl|severity)="?(\w+)|\b(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PANIC|CRIT|CRITICAL)\b|\[(debug|info|notice|warn|warning|error|crit|emerg)\]/;
const REQUEST = /"(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) [^"]*" (\d{3})\b/;
const COLOUR = new RegExp(`${String.fromCharCode(27)}\\[[\\d;]*m`, 'g');

const filters = new LRUCache<string, RE2JS>({
  max: 500,
  memoMethod: (pattern) => compileRegex(pattern, { ignoreCase: true }),
});
const extractors = new LRUCache<string, RE2JS>({ max: 500, memoMethod: (pattern) => compileRegex(pattern) });

/** A JSON line's own fields, else its level and HTTP request; then the groups of `label_pattern`. */
export function lineFields(line: string, { label_pattern }: LineSettings): Record<string, unknown> {
  const text = plain(line);
  const fields = jsonFields(text) ?? textFields(text);
  if (!label_pattern) return fields;
  const regex = extractors.memo(label_pattern);
  const matcher = regex.matcher(text);
  if (!matcher.find()) return fields;
  return {
    ...fields,
    ...Object.fromEntries(Object.keys(regex.namedGroups()).map((name) => [name, matcher.group(name)])),
  };
}

/** Undefined for a line that is blank or filtered out. `origin` says where it was read, and adds to its fields. */
export function lineDraft(
  line: string,
  settings: LineSettings,
  { key, stream }: { key: string; stream: Record<string, string> },
): Draft | undefined {
  const text = plain(line);
  const matches = (pattern: string): boolean => filters.memo(pattern).matcher(text).find();
  if (!text || (settings.match && !matches(settings.match)) || (settings.drop && matches(settings.drop))) return;
  const own = lineFields(text, settings);
  const stated = text.startsWith('{') ? (own.level ?? own.severity) : STATED_LEVEL.exec(text)?.slice(1).find(Boolean);
  const level = levelOf(stated) ?? levelOf(stream.level ?? stream.detected_level);
  return {
    kind: 'log',
    key: settings.key || key,
    type: 'log',
    text,
    labels: level ? { level } : {},
    payload: JSON.stringify({ raw: line, stream }),
    fields: { ...stream, ...own },
  };
}

export function storedLineFields({ raw, stream }: Record<string, unknown>, settings: LineSettings): Draft['fields'] {
  return { ...(stream as object), ...lineFields(String(raw), settings) };
}

function plain(line: string): string {
  return line.replace(COLOUR, '').trim();
}

function jsonFields(text: string): Record<string, unknown> | undefined {
  try {
    return text.startsWith('{') ? readJson(text)[0]?.fields : undefined;
  } catch {
    return undefined;
  }
}

function textFields(text: string): Record<string, unknown> {
  const level = LEVEL_WORD.exec(text)?.[1]?.toUpperCase();
  const [, http_method, http_status] = REQUEST.exec(text) ?? [];
  return { ...(level && { level }), ...(http_method && { http_method, http_status }) };
}
