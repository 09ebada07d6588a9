import type { EventType, State } from 'js-yaml';
import type { SpecPath } from '#libs/store';

interface Node {
  value: unknown;
  line: number;
  isKey: boolean;
}

const COLON = /[ \t]*:/y;

/** Where each key and list item was written, gathered from the parser's events. */
export class YamlLines {
  private readonly lines = new WeakMap<object, Map<string, number>>();
  /** The finished children of each node that is being read. */
  private readonly open: Node[][] = [[]];

  listen(event: EventType, { result, line, input, position }: State): void {
    if (event === 'open') return void this.open.push([]);
    const value: unknown = result;
    const children = this.open.pop()!;
    // The parser also reports a node around a finished one, and an alias with the value of its anchor.
    if (typeof value === 'object' && value && children.length > 0 && !this.lines.has(value)) {
      this.lines.set(value, Array.isArray(value) ? itemLines(value, children) : keyLines(children));
    }
    COLON.lastIndex = position;
    this.open.at(-1)!.push({ value, line: children[0]?.line ?? line + 1, isKey: COLON.test(input) });
  }

  /** The line of the value at `path` below `holder`, or of the nearest thing above it. */
  of(holder: unknown, [step, ...rest]: SpecPath): number | undefined {
    if (step === undefined || typeof holder !== 'object' || holder === null) return undefined;
    return this.of(Reflect.get(holder, step), rest) ?? this.lines.get(holder)?.get(String(step));
  }
}

function keyLines(children: Node[]): Map<string, number> {
  return new Map(children.filter(({ isKey }) => isKey).map(({ value, line }) => [String(value), line]));
}

/** An item that is left empty is not always reported. */
function itemLines(items: unknown[], children: Node[]): Map<string, number> {
  const written = children.filter(({ value }) => value !== null);
  const indexes = items.flatMap((item, index) => (item === null ? [] : [String(index)]));
  return new Map(indexes.slice(0, written.length).map((index, nth) => [index, written[nth]!.line]));
}
