export interface Predicate {
  op: '>=' | '<=' | '==' | '>' | '<';
  limit: number;
}

/** Reads `> 500` or `<=0.5`. */
export function parsePredicate(text: string): Predicate | undefined {
  const [, op, rest = ''] = /^(>=|<=|==|>|<)(.+)$/.exec(text.trim()) ?? [];
  const limit = Number(rest);
  return op && Number.isFinite(limit) ? { op: op as Predicate['op'], limit } : undefined;
}

export function satisfies({ op, limit }: Predicate, value: number): boolean {
  if (value === limit) return op.includes('=');
  return op.startsWith(value > limit ? '>' : '<');
}
