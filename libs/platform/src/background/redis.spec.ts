import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { useContext } from '#test/context';
import { describeWith } from '#test/programs';
import { RedisServer } from '#test/redis';
import { until } from '#test/wait';
import { Health } from '../telemetry/health.js';
import { Queues } from './queues.js';

/** A worker over a set that stands for rows in PostgreSQL. Returns the way to submit one, and what is still due. */
function consume(context) {
  const pending = new Set();
  const queues = context.get(Queues);
  const due = async () => [...pending].map((id) => ({ id }));
  queues.work('runs', { concurrency: 2, handle: async (id) => void pending.delete(id), due });
  const submit = (id) => (pending.add(id), queues.add('runs', [{ id }]));
  return { pending, submit, done: () => until('the job', () => pending.size === 0) };
}

describeWith(['redis-server'], 'queues on Redis', () => {
  describe('one server', () => {
    const redis = new RedisServer();
    const env = {};
    beforeAll(async () => void (env.REDIS_URL = (await redis.start()).url));
    const context = useContext({ env });
    afterAll(() => redis.stop());

    test('Q9: work submitted across a flush or an outage runs once Redis is back', async () => {
      const { pending, submit, done } = consume(context);
      submit('first');
      await done();
      expect(await redis.command('keys', 'bull:runs:*')).not.toEqual([]);

      submit('flushed');
      await redis.command('flushall');
      await done();

      await redis.stop();
      await until('degraded health', async () => (await context.get(Health).report()).status === 'degraded');
      submit('during the outage');
      expect(pending.size).toBe(1);
      await redis.start();
      await done();
      expect((await context.get(Health).report()).status).toBe('ok');
    });
  });

  describe('Sentinel', () => {
    const master = new RedisServer((port) => [`port ${port}`, 'repl-diskless-sync-delay 0']);
    const replica = new RedisServer((port) => [`port ${port}`, `replicaof 127.0.0.1 ${master.port}`]);
    const watch = (port) => [
      `port ${port}`,
      `sentinel monitor main 127.0.0.1 ${master.port} 1`,
      'sentinel down-after-milliseconds main 1000',
      'sentinel failover-timeout main 3000',
    ];
    const sentinel = new RedisServer(watch, ['--sentinel']);
    const env = {};
    beforeAll(async () => {
      await master.start();
      await replica.start();
      await replica.child.until('the first sync', () => replica.child.output.includes('Finished with success'));
      await sentinel.start();
      await sentinel.child.until('the replica', () => sentinel.child.output.includes('+slave'));
      env.REDIS_URL = `redis+sentinel://127.0.0.1:${sentinel.port}/main`;
    });
    const context = useContext({ env });
    afterAll(() => Promise.all([master, replica, sentinel].map((server) => server.stop())));

    test('work goes on after the master dies', async () => {
      const { submit, done } = consume(context);
      submit('before');
      await done();
      await master.stop();
      submit('after');
      await done();
      expect((await replica.command('role'))[0]).toBe('master');
    });
  });
});
