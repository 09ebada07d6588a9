/** One request, as a real sender would make it. */
export interface Post {
  path: string;
  body: object;
}

/** The entity that ends up with a finding, and the requests that stage its trouble, in order. */
export interface Incident {
  entity: string;
  posts: Post[];
}

/** The moments from `from` until before `to`, `step` apart. */
export function moments(from: number, to: number, step: number): number[] {
  return Array.from({ length: Math.ceil((to - from) / step) }, (_, index) => from + index * step);
}

/** A number below `limit` that looks unplanned, and is the same on every run. */
export function scatter(index: number, limit: number): number {
  return (Math.imul(index + 1, 2654435761) >>> 8) % limit;
}
