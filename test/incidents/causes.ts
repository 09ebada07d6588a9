import { accessLine, madeUpWord, stackTrace } from './noise.js';

/** The part of a brief under one heading. */
const under = (text, heading) => text.split('\n## ').find((part) => part.startsWith(heading)) ?? '';
const spread = (count, from, to, make) =>
  Array.from({ length: count }, (_, i) => ({ ago: from - ((from - to) * i) / count, ...make(i) }));
const anywhere = (words) => (text) => text.includes(words);

/**
 * Each takes the seconds since the trouble began. It gives its events, of which those with `telling` show the cause to
 * whoever reads them, and the test of whether a brief shows it.
 */
export const CAUSES = {
  'one warning': (random, ago) => {
    const message = `cannot lock /var/lib/${madeUpWord(random)}, skipping rotation`;
    return { events: [{ ago, level: 'warn', message, telling: true }], shows: anywhere(message) };
  },
  'one harmless-looking line': (random, ago) => {
    const message = `${random.pick(['switched', 'pinned', 'routed'])} all writes to replica ${madeUpWord(random)}`;
    return { events: [{ ago, message, telling: true }], shows: anywhere(message) };
  },
  'one line in Russian': (random, ago) => {
    const message = `не удалось обновить сертификат ${random.hex(6)}`;
    return { events: [{ ago, message, telling: true }], shows: anywhere(message) };
  },
  'a change, hours ago': (random) => {
    const message = `release ${madeUpWord(random)}`;
    const commits = spread(60, 3000, 100, () => ({
      type: 'commit',
      message: `${random.hex(7)} tidy ${madeUpWord(random)}`,
    }));
    const change = {
      ago: 3600 + random.below(70_000),
      type: random.pick(['deploy', 'config', 'flag']),
      message,
      telling: true,
    };
    return { events: [change, ...commits], shows: anywhere(message) };
  },
  'a line that stopped': (random, ago) => {
    const job = madeUpWord(random);
    const events = spread(Math.floor((1790 - ago) / 30), 1790, ago, (i) => ({
      message: `sweeper ${job} removed ${i} files`,
    }));
    return { events, shows: (text) => under(text, 'Lines that stopped').includes(job) };
  },
  'a status in a common line': (random, ago) => {
    const status = random.pick([429, 502, 503]);
    const events = spread(2 + random.below(10), ago, ago / 2, () => ({
      message: accessLine(random, status),
      telling: true,
    }));
    return { events, shows: anywhere(` ${status} in `) };
  },
  'the end of a stack trace': (random, ago) => {
    const cause = `java.sql.SQLException: relation ${madeUpWord(random)} does not exist`;
    return {
      events: [{ ago, level: 'error', message: stackTrace(random, cause), telling: true }],
      shows: anywhere(cause),
    };
  },
  'a surge of an old line': (random, ago) => {
    const retry = (i) => ({ message: `retrying upload, attempt ${i % 5}` });
    const events = [
      ...spread(10, 1790, ago, retry),
      ...spread(60 + random.below(300), ago, 0, (i) => ({ ...retry(i), telling: true })),
    ];
    return { events, shows: (text) => under(text, 'Lines that surged').includes('retrying upload') };
  },
  'a number that jumped': (random, ago) => {
    const events = spread(60, 1795, 0, () => ({ message: 'pool sample' })).map((event) => {
      const telling = event.ago < ago;
      return { ...event, telling, used: (telling ? 80 : 30) + random.below(8) };
    });
    return { events, shows: (text) => /used.* rose/.test(under(text, 'Numbers')) };
  },
  'a slowdown in the text': (random, ago) => {
    const events = spread(400, 1795, 0, () => ({})).map((event) => {
      const telling = event.ago < ago;
      return { ...event, telling, message: `ledger query took ${(telling ? 600 : 20) + random.below(40)}ms` };
    });
    return { events, shows: (text) => under(text, 'Numbers').includes('ledger query') };
  },
  "a neighbour's error": (random, ago, key) => {
    const [service, message] = [`${key}-store`, `volume ${madeUpWord(random)} is read-only`];
    const events = [
      ...spread(50, 1790, 0, () => ({ service, message: 'compacted a segment' })),
      ...spread(3, ago, ago / 2, () => ({ service, level: 'error', message })),
      ...spread(40, ago - 5, 0, () => ({ level: 'error', message: `call to ${service} timed out`, telling: true })),
    ];
    return { events, shows: (text) => under(text, 'Suspects').includes(message) };
  },
};
