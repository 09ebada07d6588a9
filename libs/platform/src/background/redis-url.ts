import type { RedisOptions } from 'ioredis';

const FORM = /^redis(?<tls>s)?(?<sentinel>\+sentinel)?:\/\/(?:(?<login>.*)@)?(?<hosts>[^/?@]+)(?<rest>[^@]*)$/i;
const EXPECTED =
  'REDIS_URL must be redis://HOST:PORT[/DB] or redis+sentinel://HOST:PORT,HOST:PORT/MASTER[/DB], with rediss for TLS.';

/** ioredis reads plain URLs itself, but has no URL form for Sentinel. */
export function redisOptionsOf(url: string): RedisOptions {
  const { tls, sentinel, login, hosts, rest } = FORM.exec(url)?.groups ?? {};
  const addresses = hosts?.split(',').map((host) => URL.parse(`redis://${login ? `${login}@` : ''}${host}${rest}`));
  const [first] = addresses ?? [];
  if (!first || !addresses?.every((address) => address !== null)) throw new Error(EXPECTED);
  const path = first.pathname.split('/').filter(Boolean).map(decodeURIComponent);
  const [name, db = '0'] = sentinel ? path : [undefined, ...path];
  if (!/^\d+$/.test(db) || (sentinel ? !name : addresses.length > 1)) throw new Error(EXPECTED);

  const endpoint = ({ hostname, port }: URL, defaultPort: number): { host: string; port: number } => ({
    host: hostname.replace(/^\[|\]$/g, ''),
    port: Number(port || defaultPort),
  });
  const common: RedisOptions = {
    username: decodeURIComponent(first.username) || undefined,
    password: decodeURIComponent(first.password) || undefined,
    db: Number(db),
    ...(tls && { tls: {} }),
  };
  if (!sentinel) return { ...common, ...endpoint(first, 6379) };
  return {
    ...common,
    name,
    sentinels: addresses.map((address) => endpoint(address, 26_379)),
    sentinelPassword: first.searchParams.get('sentinel_password') ?? undefined,
    failoverDetector: true,
    ...(tls && { enableTLSForSentinelMode: true, sentinelTLS: {} }),
  };
}
