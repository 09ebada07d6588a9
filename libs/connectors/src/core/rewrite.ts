import { LRUCache } from 'lru-cache';
import { compileRegex, regexFault } from './regex.js';

/** Literal text, or a group by number or name. */
type Piece = string | { group: number | string };

const TOKEN = /\\(\d\d?)|\\g<(\w+)>|\$(\d\d?)|\$\{(\w+)\}|\$\$|\\\\|[^]/g;
const LONGEST_CACHED = 256;

/** Replaces every match. With no match, a replacement that uses a group gives nothing, and any other the value. */
export function rewriter(pattern: string, replacement: string): (value: string) => string | undefined {
  const regex = compileRegex(pattern);
  const pieces = piecesOf(replacement);
  const extracts = pieces.some((piece) => typeof piece !== 'string');
  const rewrite = (value: string): string => {
    const matcher = regex.matcher(value);
    let [text, from, matched] = ['', 0, false];
    while (matcher.find()) {
      // `(.*)` also matches the nothing after its own match.
      if (matched && matcher.end() === from) continue;
      text += value.slice(from, matcher.start());
      for (const piece of pieces) text += typeof piece === 'string' ? piece : (matcher.group(piece.group) ?? '');
      [from, matched] = [matcher.end(), true];
    }
    return matched || !extracts ? text + value.slice(from) : '';
  };
  // Label values repeat, and the linear-time engine is slow.
  const recent = new LRUCache<string, string>({ max: 5000, memoMethod: (value) => rewrite(value) });
  return (value) => (value.length <= LONGEST_CACHED ? recent.memo(value) : rewrite(value)) || undefined;
}

/** What is wrong with a label spec's `pattern` or `replace`, if anything. */
export function rewriteFault(pattern: string, replacement: string): [field: string, fault: string] | undefined {
  const fault = regexFault(pattern);
  if (fault) return ['pattern', fault];
  const regex = compileRegex(pattern);
  const missing = piecesOf(replacement)
    .flatMap((piece) => (typeof piece === 'string' ? [] : [piece.group]))
    .find((group) =>
      typeof group === 'number' ? group > regex.groupCount() : !Object.hasOwn(regex.namedGroups(), group),
    );
  return missing === undefined ? undefined : ['replace', `the pattern has no group ${missing}`];
}

function piecesOf(replacement: string): Piece[] {
  return [...replacement.matchAll(TOKEN)].map(([token, ...references]) => {
    const group = references.find(Boolean);
    return group ? { group: /^\d+$/.test(group) ? Number(group) : group } : token.charAt(0);
  });
}
