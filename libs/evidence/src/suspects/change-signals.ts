import { type EventView, formatDuration, MINUTE, plural } from '#libs/contracts';
import { isLive, nounOf } from '../read/changes.js';
import { formatTime } from '../text/format.js';
import { quote, quoteName } from '../text/quote.js';
import { type Link, saturate, type Signal } from './signal.js';

/** Trouble may begin this long before a change is stamped, since a deploy is often reported when it ends. */
const EARLY = MINUTE;
/** A change that trouble follows after this long is half as suspect as one that it follows at once. */
const HALF_LIFE = 20 * MINUTE;
const WORTH = { alone: 0.12, own: 0.85, dependant: 0.75, others: 0.9 };

/** A change is suspect by the trouble that follows it: its own, its dependants', or that of many at once. */
export function changeSignals(changes: (EventView & { entity: string })[], trouble: Signal[], links: Link[]): Signal[] {
  const onsets = trouble.filter(({ onset, weight }) => onset && weight >= 0.1);
  return changes.map(({ entity, id, at, type, text }) => {
    const delayOf = ({ onset }: Signal): number => onset!.getTime() - at.getTime();
    const after = onsets.filter((signal) => delayOf(signal) > -EARLY).sort((a, b) => delayOf(a) - delayOf(b));
    const soon = after.filter((signal) => delayOf(signal) < HALF_LIFE / 4);
    const others = new Set(soon.map((signal) => signal.entity));
    const own = after.find((signal) => signal.entity === entity && signal.weight >= 0.2);
    const dependant = after.find((signal) => links.some(({ from, to }) => from === signal.entity && to === entity));
    const readings: [Signal | undefined, number, string][] = [
      [own, WORTH.own, 'its own trouble'],
      [dependant, WORTH.dependant, `trouble in ${quoteName(dependant?.entity ?? '')}, which depends on it`],
      [soon[0], WORTH.others * saturate(others.size, 2), `trouble in ${plural(others.size, 'entity', 'entities')}`],
    ];
    const scored = readings.flatMap(([signal, worth, what]) => {
      if (!signal) return [];
      const delay = Math.max(0, delayOf(signal));
      return [
        { weight: worth * (1 - saturate(delay, HALF_LIFE)), sequel: `, ${formatDuration(delay)} before ${what}` },
      ];
    });
    const { weight, sequel } = scored.reduce((a, b) => (b.weight > a.weight ? b : a), {
      weight: WORTH.alone,
      sequel: '',
    });
    const reason = `it had a ${nounOf({ type })} at ${formatTime(at)}${sequel}: ${quote(text, 160)}`;
    return { entity, weight: isLive({ type }) ? weight : weight / 2, reason, eventId: id };
  });
}
