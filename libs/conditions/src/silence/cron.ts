import { Cron } from 'croner';
import { LRUCache } from 'lru-cache';
import { DAY, HOUR, SECOND } from '#libs/contracts';

/**
 * A crontab line in a time zone, with cron's own rules for clock changes. A line with a fixed hour is due once on such
 * a day: just after the gap, or the first time round. A line for every hour follows real time.
 */
export class CronTimes {
  /** Works on wall-clock times, written as if they were UTC. */
  private readonly wall: Cron;
  private readonly zone: Intl.DateTimeFormat;
  private readonly fixedHour: boolean;
  private readonly known = new LRUCache<number, number>({ max: 4096 });

  constructor(line: string, timeZone: string = 'UTC') {
    this.wall = new Cron(line, { utcOffset: 0 });
    this.zone = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    const fields = line.split(/\s+/);
    const hour = fields[fields.length > 5 ? 2 : 1];
    this.fixedHour = hour === undefined ? line.toLowerCase() !== '@hourly' : !hour.startsWith('*');
  }

  /** The first due time after `time`. Infinity if there is none. */
  next(time: number): number {
    const second = Math.floor(time / SECOND) * SECOND;
    let due = this.known.get(second);
    if (due === undefined) this.known.set(second, (due = this.search(second, this.offsetAt(second))));
    return due;
  }

  private search(after: number, offset: number): number {
    const wall = this.wall.nextRun(new Date(after + offset))?.getTime();
    if (wall === undefined) return Infinity;
    const due = wall - offset;
    const change = this.firstChange(after + SECOND, due, offset);
    if (change === undefined) return this.fixedHour && this.isSecondTimeRound(due) ? this.search(due, offset) : due;
    const newOffset = this.offsetAt(change);
    const skipped = wall < change + newOffset;
    return this.fixedHour && skipped ? change : this.search(change - SECOND, newOffset);
  }

  private isSecondTimeRound(time: number): boolean {
    const earlier = this.offsetAt(time - 3 * HOUR);
    const setBack = earlier - this.offsetAt(time);
    return setBack > 0 && this.offsetAt(time - setBack) === earlier;
  }

  /** The first second, from `from` to `to`, at which the zone no longer has this offset. */
  private firstChange(from: number, to: number, offset: number): number | undefined {
    for (let low = from - SECOND; low < to; low += 7 * DAY) {
      let high = Math.min(low + 7 * DAY, to);
      if (this.offsetAt(high) === offset) continue;
      while (high - low > SECOND) {
        const middle = low + Math.floor((high - low) / 2 / SECOND) * SECOND;
        if (this.offsetAt(middle) === offset) low = middle;
        else high = middle;
      }
      return high;
    }
    return undefined;
  }

  private offsetAt(time: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(this.zone.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) + Number(minutes) / 60) * HOUR;
  }
}
