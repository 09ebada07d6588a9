const SYLLABLES = 'ka ro mi tu sen dal por vin lu gra nok shi pel zan ber qui'.split(' ');
const VERBS = 'loaded refreshed queued flushed scheduled indexed resolved opened merged published'.split(' ');
const THINGS = 'cart invoice session tenant shard lease report manifest webhook catalog quota bucket'.split(' ');

export function madeUpWord(random) {
  return Array.from({ length: 2 + random.below(3) }, () => random.pick(SYLLABLES)).join('');
}

export function stackTrace(random, cause) {
  const frames = (count) =>
    Array.from({ length: count }, (_, i) => `\tat com.shop.Layer${i}.handle(Layer${i}.java:${random.below(900)})`);
  return ['com.shop.RequestException: request failed', ...frames(25), `Caused by: ${cause}`, ...frames(15)].join('\n');
}

export function accessLine(random, status = 200, ms = 5 + random.below(80)) {
  return `GET /api/orders/${random.hex(12)} ${status} in ${ms}ms`;
}

/** What services write when nothing is wrong. Each gives one event. */
export const NOISE = {
  ids: (random) => ({
    message: `session ${random.hex(8)}-${random.hex(4)} renewed from 10.${random.below(9)}.0.${random.below(255)}`,
  }),
  names: (random) => ({ message: `user ${madeUpWord(random)} signed in from ${madeUpWord(random)} with a passkey` }),
  freeText: (random) => ({
    message: `search for ${Array.from({ length: 1 + random.below(6) }, () => madeUpWord(random)).join(' ')}`,
  }),
  json: (random) => ({
    message: JSON.stringify({
      event: 'job done',
      queue: random.pick(THINGS),
      attempt: random.below(3),
      id: random.hex(16),
    }),
  }),
  chinese: (random) => ({ message: `用户${random.below(99_999)}的订单已${random.pick(['支付', '发货', '签收'])}` }),
  // Some of these are so rare that they are new in any window, as the cause is.
  longTail: (random) => {
    const rank = Math.floor(1400 ** random.next());
    return {
      message: `${VERBS[rank % 10]} ${THINGS[rank % 12]} for ${THINGS[Math.floor(rank / 60) % 12]}${rank > 720 ? ' again' : ''}`,
    };
  },
  routineErrors: (random) =>
    random.below(10) > 0
      ? { message: 'heartbeat sent' }
      : { level: 'error', message: `client ${random.hex(6)} closed the connection: broken pipe` },
  routineTraces: (random) =>
    random.below(40) > 0
      ? { message: 'health check passed' }
      : { level: 'error', message: stackTrace(random, 'java.io.EOFException: client went away') },
};
