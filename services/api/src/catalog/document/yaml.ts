import type * as Yaml from 'yaml';
import { MAX_CATALOG_BYTES, cleanText, Problem } from '#libs/contracts';
import { MAX_JSON_DEPTH } from '#libs/platform';
import type { SpecPath } from '#libs/store';
import { isMap, Spelled } from '../schema/values.js';

/** What aliases may grow a document to, counting a character or a value as one. */
const MAX_EXPANDED = 2 * MAX_CATALOG_BYTES;
const VALUE_COST = 8;

export interface ParsedYaml {
  documents: unknown[];
  /** The line of the value at `path` below `root`, or of the nearest thing above it. */
  lineOf(root: unknown, path: SpecPath): number | undefined;
}

export async function parseYaml(text: string): Promise<ParsedYaml> {
  if (Buffer.byteLength(text) > MAX_CATALOG_BYTES) {
    throw new Problem(413, 'The catalog is over 2 MiB. Import it in parts, which merge.');
  }
  return new Reader(await import('yaml')).read(text);
}

/**
 * Builds plain values from the syntax tree. The library's own `toJS` forgets lines and spellings, and it looks for
 * aliases and repeated keys in quadratic time.
 */
class Reader {
  private readonly counter: Yaml.LineCounter;
  private readonly lines = new WeakMap<object, Map<string, number>>();
  private readonly anchors = new Map<string, { value: unknown; size: number; depth: number }>();
  private size = 0;
  private deepest = 0;

  constructor(private readonly yaml: typeof Yaml) {
    this.counter = new yaml.LineCounter();
  }

  read(text: string): ParsedYaml {
    // A pretty error quotes the lines around it, which may hold a secret.
    const options = { lineCounter: this.counter, prettyErrors: false, uniqueKeys: false, schema: 'core' };
    const documents = this.yaml.parseAllDocuments(text, options).map(({ errors: [error], warnings, contents }) => {
      const fault = error ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
      if (fault) this.refuse(fault.pos[0], `this is not valid YAML. ${fault.message}.`);
      return this.valueOf(contents, 0);
    });
    return { documents, lineOf: (root, path) => this.lineOf(root, path) };
  }

  private lineOf(holder: unknown, [step, ...rest]: SpecPath): number | undefined {
    if (step === undefined || typeof holder !== 'object' || holder === null) return undefined;
    return this.lineOf(Reflect.get(holder, step), rest) ?? this.lines.get(holder)?.get(String(step));
  }

  private valueOf(node: Yaml.ParsedNode | null, depth: number): unknown {
    if (!node) return null;
    if (this.yaml.isAlias(node)) {
      const anchor = this.anchors.get(node.source);
      if (!anchor) this.refuse(node.range[0], 'this alias has no anchor above it. Quote a text that starts with "*".');
      this.grow(node, anchor.size, depth + anchor.depth);
      return anchor.value;
    }
    const { size, deepest } = this;
    this.deepest = 0;
    this.grow(node, VALUE_COST, depth);
    const value = this.yaml.isScalar(node) ? this.scalarOf(node) : this.collectionOf(node, depth + 1);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.size - size, depth: this.deepest - depth });
    this.deepest = Math.max(deepest, this.deepest);
    return value;
  }

  private scalarOf({ value, source }: Yaml.Scalar.Parsed): unknown {
    this.size += source.length;
    if (typeof value === 'number' || typeof value === 'boolean') {
      return String(value) === source ? value : new Spelled(value, source);
    }
    return value === null ? null : cleanText(source);
  }

  private collectionOf(node: Yaml.YAMLMap.Parsed | Yaml.YAMLSeq.Parsed, depth: number): unknown {
    const lines = new Map<string, number>();
    const value = this.yaml.isMap(node)
      ? this.mapOf(node, depth, lines)
      : node.items.map((item, index) => {
          lines.set(String(index), this.counter.linePos(item.range[0]).line);
          return this.valueOf(item, depth);
        });
    this.lines.set(value, lines);
    return value;
  }

  private mapOf(node: Yaml.YAMLMap.Parsed, depth: number, lines: Map<string, number>): object {
    const own: [string, unknown][] = [];
    let merged: unknown[] = [];
    for (const { key, value } of node.items) {
      if (!this.yaml.isScalar(key))
        this.refuse(node.range[0], 'a key must be text. Quote a text that holds "{" or "[".');
      const name = cleanText(key.source);
      if (lines.has(name)) this.refuse(key.range[0], `"${name}" is already set on line ${lines.get(name)}.`);
      lines.set(name, this.counter.linePos(key.range[0]).line);
      this.size += name.length;
      if (name === '<<') merged = [this.valueOf(value, depth)].flat().reverse();
      else own.push([name, this.valueOf(value, depth)]);
    }
    if (!merged.every(isMap)) this.refuse(node.range[0], '"<<" takes a map, or a list of maps.');
    return Object.fromEntries([...merged.flatMap((map) => Object.entries(map)), ...own]);
  }

  private grow(node: Yaml.ParsedNode, size: number, depth: number): void {
    this.size += size;
    this.deepest = Math.max(this.deepest, depth);
    if (depth > MAX_JSON_DEPTH) this.refuse(node.range[0], `this is nested more than ${MAX_JSON_DEPTH} levels deep.`);
    if (this.size > MAX_EXPANDED)
      this.refuse(node.range[0], 'with its aliases written out, the catalog is over 4 MiB.');
  }

  private refuse(offset: number, message: string): never {
    throw new Problem(400, `line ${this.counter.linePos(offset).line}: ${message}`);
  }
}
