import type { Point } from './statistics.js';

/** A climb and the drop that ended it. */
export interface Cycle {
  /** The lowest point before the peak. */
  foot: Point;
  peak: Point;
  trough: Point;
}

/** Every fall of at least `depth`, oldest first. */
export function findCycles(points: Point[], depth: number): Cycle[] {
  const cycles: Cycle[] = [];
  let [foot, peak] = [points[0]!, points[0]!];
  let falling: Cycle | undefined;
  for (const point of points) {
    if (falling && point.value < falling.trough.value) falling.trough = point;
    else if (falling && point.value - falling.trough.value >= depth) {
      [foot, peak, falling] = [falling.trough, point, undefined];
    } else if (!falling && point.value >= peak.value) peak = point;
    else if (!falling && peak.value - point.value >= depth) cycles.push((falling = { foot, peak, trough: point }));
  }
  return cycles;
}
