// npm run cluster -- [--port 8787] [--replicas 2]: the Compose topology as plain processes, on throwaway data.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { Cluster } from '../support/cluster.js';
import { findProgram } from '../support/find-program.js';
import { startPostgres } from '../support/global-postgres.js';
import { KAFKA, KafkaBroker } from '../support/kafka.js';
import { RedisServer } from '../support/redis.js';

const { values } = parseArgs({
  options: { port: { type: 'string', default: '8787' }, replicas: { type: 'string', default: '2' } },
});
const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
const [postgres, redis, broker] = await Promise.all([
  startPostgres(),
  findProgram('redis-server') && new RedisServer().start(),
  findProgram(KAFKA) && new KafkaBroker().start(),
]);
const env = {
  FIRSTLOOK_AUTH_TOKEN: randomBytes(24).toString('hex'),
  ...process.env,
  DATABASE_URL: postgres.url,
  REDIS_URL: redis?.url,
};
const cluster = new Cluster(env, Number(values.replicas));
try {
  await cluster.start(Number(values.port));
  for (const { service, port, child } of cluster.replicas) {
    console.log(`${service.padEnd(12)} port ${port}, process ${child.process.pid}`);
    child.process.stderr.on('data', (chunk) => process.stderr.write(chunk));
  }
  console.log(`Redis        ${redis?.url ?? 'not installed, so the queues are in PostgreSQL'}`);
  console.log(`Kafka        ${broker?.address ?? 'not installed: run .ci/install-kafka'}`);
  console.log(`Console      ${cluster.url}/?token=${cluster.token}`);
  await stopped;
} finally {
  await cluster.stop();
  await Promise.all([postgres.stop(), redis?.stop(), broker?.stop()]);
}
