import type { Score } from './score.js';

/** Events with stamps from `first` to `last`, whose weights have one sign. */
export interface Slice {
  first: number;
  last: number;
  count: number;
  weight: number;
}

interface Bucket {
  index: number;
  first: number;
  last: number;
  count: number;
  gain: number;
  loss: number;
}

/** `maybe`: it takes the exact query to tell. */
export type Estimate = 'yes' | 'no' | 'maybe' | 'empty';

/** Sums of fractions drift, so a result this close to the bar is left to the exact query. */
const DRIFT = 1e-9;

export function bucketWidth(windowMs: number): number {
  return Math.max(1000, Math.ceil(windowMs / 24));
}

/** One series' running score, in buckets of time. Only the buckets at a window's two edges are in doubt. */
export class Tally {
  /** Oldest first. */
  private readonly buckets: Bucket[] = [];
  private readonly width: number;
  private fractional = false;
  count = 0;

  constructor(
    private readonly score: Score,
    private readonly windowMs: number,
  ) {
    this.width = bucketWidth(windowMs);
  }

  /** The newest stamp. */
  get last(): number {
    return this.buckets.at(-1)?.last ?? -Infinity;
  }

  add({ first, last, count, weight }: Slice): void {
    const index = Math.floor(first / this.width);
    const place = this.buckets.findLastIndex((bucket) => bucket.index <= index);
    let bucket = this.buckets[place];
    if (bucket?.index !== index) {
      bucket = { index, first, last, count: 0, gain: 0, loss: 0 };
      this.buckets.splice(place + 1, 0, bucket);
    }
    bucket.first = Math.min(bucket.first, first);
    bucket.last = Math.max(bucket.last, last);
    bucket.count += count;
    if (weight > 0) bucket.gain += weight;
    else bucket.loss += weight;
    this.count += count;
    this.fractional ||= !Number.isSafeInteger(weight);
  }

  /** Whether the stamps after `since`, up to `until`, meet the threshold. Never wrong, sometimes unsure. */
  estimate(since: number, until: number = Infinity): Estimate {
    let [least, most, size, inside, touched] = [0, 0, 0, false, false];
    for (let place = this.buckets.length - 1; place >= 0; place--) {
      const { first, last, gain, loss } = this.buckets[place]!;
      if (last <= since) break;
      if (first > until) continue;
      const whole = first > since && last <= until;
      least += whole ? gain + loss : loss;
      most += whole ? gain + loss : gain;
      size += gain - loss + Math.abs(this.score.pivot) * this.buckets[place]!.count;
      inside ||= last <= until || first > since;
      touched = true;
    }
    if (!touched) return 'empty';
    const { bar, strict, loose } = this.score;
    const drift = this.fractional || !Number.isSafeInteger(bar) ? DRIFT * (size + Math.abs(bar)) : 0;
    if (strict ? most + drift <= bar : most + drift < bar) return 'no';
    return inside && !loose && (strict ? least - drift > bar : least - drift >= bar) ? 'yes' : 'maybe';
  }

  /** The newest stamp of each bucket that has one from `from` to `to`: where a window of them could end. */
  stampsBetween(from: number, to: number): number[] {
    const start = this.buckets.findLastIndex(({ last }) => last < from) + 1;
    return this.buckets.slice(start).flatMap(({ first, last }) => (first <= to ? [Math.min(last, to)] : []));
  }

  /** No event stamped after `since` and before the answer has a weight. */
  firstWeight(since: number): number | undefined {
    return this.buckets.find(({ last, gain, loss }) => last > since && (gain > 0 || loss < 0))?.first;
  }

  /** When the window that ends at `now` next loses events, if it holds any. */
  nextChange(now: number): number | undefined {
    const since = now - this.windowMs;
    const oldest = this.buckets.find(({ last }) => last > since);
    return oldest && (oldest.first > since ? oldest.first : oldest.last) + this.windowMs;
  }

  dropBefore(time: number): void {
    while (this.buckets[0] && this.buckets[0].last < time) this.count -= this.buckets.shift()!.count;
  }
}
