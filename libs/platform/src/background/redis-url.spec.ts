import { expect, test } from '@jest/globals';
import { redisOptionsOf } from './redis-url.js';

test.each([
  ['redis://cache', { host: 'cache', port: 6379, db: 0, password: undefined }],
  ['redis://app:p%40ss@[::1]:7000/3', { host: '::1', port: 7000, db: 3, username: 'app', password: 'p@ss' }],
  ['rediss://:secret@cache:6380', { port: 6380, password: 'secret', tls: {} }],
  [
    'rediss+sentinel://:a@one,two:5000/main/2?sentinel_password=b',
    {
      name: 'main',
      db: 2,
      password: 'a',
      sentinelPassword: 'b',
      enableTLSForSentinelMode: true,
      sentinels: [
        { host: 'one', port: 26379 },
        { host: 'two', port: 5000 },
      ],
    },
  ],
])('reads %s', (url, options) => {
  expect(redisOptionsOf(url)).toMatchObject(options);
});

test.each(['cache:6379', 'http://cache', 'redis://one,two', 'redis+sentinel://one', 'redis://:hunter2@cache/main'])(
  'refuses %s without repeating it',
  (url) => {
    expect(() => redisOptionsOf(url)).toThrow(/^REDIS_URL must be (?!.*hunter2)/);
  },
);
