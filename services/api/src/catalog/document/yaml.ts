import type * as Yaml from 'js-yaml';
import { MAX_CATALOG_BYTES, Problem } from '#libs/contracts';
import { MAX_JSON_DEPTH } from '#libs/platform';
import { isMap, Spelled } from '../schema/values.js';
import { YamlLines } from './yaml-lines.js';

/** What aliases may grow a document to: its characters, and a few for each value. */
const MAX_EXPANDED = 2 * MAX_CATALOG_BYTES;
const VALUE_COST = 8;

/** By what a line holds, the usual reason why it is not YAML. */
const HINTS: [RegExp, string][] = [
  [/^ *\t/, 'Indent with spaces, not tabs.'],
  [/^\s*```/, 'Remove the Markdown fence.'],
  [/[\u00a0\u2000-\u200b\u3000]/, 'Here or just above is a character that only looks like a space: type it again.'],
  [/[\u2018\u2019\u201c\u201d]/, 'Use straight quotes.'],
  [/\w: +>=? *-?\d/, 'Put a comparison in quotes, as in "> 500".'],
  [/"[^"]*\\/, 'Put a text with backslashes in single quotes.'],
  [/: +[{*@%`]|: [^'"[{].*: /, 'Put a text in quotes if it holds ": " or starts with one of { * @ %.'],
];

export interface ParsedYaml {
  documents: unknown[];
  lines: YamlLines;
}

export async function parseYaml(text: string): Promise<ParsedYaml> {
  if (Buffer.byteLength(text) > MAX_CATALOG_BYTES) {
    throw new Problem(413, 'The catalog is over 2 MiB. Import it in parts, which merge.');
  }
  const yaml = await import('js-yaml');
  const lines = new YamlLines();
  const options = {
    schema: schemaOf(yaml),
    listener: lines.listen.bind(lines),
    maxDepth: MAX_JSON_DEPTH,
    maxTotalMergeKeys: MAX_EXPANDED / VALUE_COST,
  };
  try {
    const documents = yaml.loadAll(text, null, options);
    assertBounded(documents, { left: MAX_EXPANDED }, 0);
    return { documents, lines };
  } catch (error) {
    throw error instanceof yaml.YAMLException ? notYaml(error, text) : error;
  }
}

/** YAML's core types and `<<`. A number or boolean keeps its spelling, since only a field's schema says what is meant. */
function schemaOf({ CORE_SCHEMA, Type, ...yaml }: typeof Yaml): Yaml.Schema {
  const { types } = yaml as unknown as { types: Record<'bool' | 'int' | 'float' | 'merge', Yaml.Type> };
  const spelled = (['bool', 'int', 'float'] as const).map(
    (name) =>
      new Type(`tag:yaml.org,2002:${name}`, {
        kind: 'scalar',
        resolve: (text: string) => types[name].resolve(text),
        construct: (text: string) => {
          const value = types[name].construct(text) as number | boolean;
          return String(value) === text ? value : new Spelled(value, text);
        },
      }),
  );
  return CORE_SCHEMA.extend({ implicit: [...spelled, types.merge] });
}

/** The parser shares an alias with its anchor, so a small document can stand for a huge or endless one. */
function assertBounded(value: unknown, budget: { left: number }, depth: number): void {
  budget.left -= VALUE_COST + (typeof value === 'string' || value instanceof Spelled ? value.toString().length : 0);
  if (budget.left < 0)
    throw new Problem(400, 'With its aliases written out, the catalog is too large. Import it in parts.');
  if (depth > MAX_JSON_DEPTH) throw new Problem(400, `The catalog is nested more than ${MAX_JSON_DEPTH} levels deep.`);
  if (Array.isArray(value)) for (const item of value) assertBounded(item, budget, depth + 1);
  if (!isMap(value)) return;
  for (const [key, item] of Object.entries(value)) {
    budget.left -= key.length;
    assertBounded(item, budget, depth + 1);
  }
}

/** The exception's own message quotes the lines around the fault, which may hold a secret. */
function notYaml({ reason, mark }: Yaml.YAMLException, text: string): Problem {
  // The parser often notices a fault one line after it.
  const suspects = text
    .split(/\r\n?|\n/, mark.line + 1)
    .slice(-2)
    .reverse();
  const [hint = ''] = suspects.flatMap(
    (line) => HINTS.find(([pattern]) => pattern.test(line.slice(0, 500)))?.[1] ?? [],
  );
  const cause = reason.replace(/(alias|tag|handle) ["!].*/s, '$1');
  return new Problem(400, `line ${mark.line + 1}: this is not valid YAML (${cause}). ${hint}`.trim());
}
