import { expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';
import { until } from '#test/wait';
import { Watch } from '#test/watch';

const app = useInstance();

test("Firstlook's own downtime is not a silence, and T2: a cooldown outlives it", async () => {
  const jobs = await new Watch(app).apply({ absent_for: '5s' });
  const disks = await new Watch(app).apply({ aggregate: 'max', field: 'value', predicate: '> 90', window: '1h' });
  await disks.send({ value: 97 });
  await jobs.send([{ host: 'alive' }, { host: 'stopped' }]);
  await jobs.settled();
  const overdueAt = Date.now() + 5000;
  await app.child.stop('SIGKILL');
  await until('both to be overdue', () => Date.now() > overdueAt);
  const restartedAt = Date.now();
  await app.start();

  await disks.send([{ value: 98 }, { host: 'db-2', value: 98 }]);
  await until('a firing', async () => (await jobs.send({ host: 'alive' })) && (await jobs.firings()).length > 0);
  const firings = await jobs.settled();
  expect(firings).toMatchObject([{ key: 'stopped' }]);
  expect(Date.parse(firings[0].fired_at)).toBeGreaterThanOrEqual(restartedAt + 5000);
  expect(await disks.keys()).toEqual(['db-1', 'db-2']);
});
