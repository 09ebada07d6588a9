// The least that a durable ingest can do: parse, COPY many requests to a commit, keep one index.
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import fastify from 'fastify';
import pg from 'pg';
import copyStreams from 'pg-copy-streams';

const WRITERS = 2;
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query(`create table lines (at timestamptz, key text, text text, labels jsonb, payload text);
  create index on lines (key, at)`);

const escaped = (text) => text.replace(/[\\\t\n\r]/g, (character) => JSON.stringify(character).slice(1, -1));
const pending = [];
const idle = await Promise.all(Array.from({ length: WRITERS }, () => pool.connect()));

async function write(client) {
  while (pending.length > 0) {
    const requests = pending.splice(0);
    const copy = client.query(copyStreams.from('copy lines from stdin'));
    await pipeline(Readable.from(requests.map(({ rows }) => rows)), copy);
    for (const { committed } of requests) committed();
  }
  idle.push(client);
}

const app = fastify({ bodyLimit: 16 * 1024 * 1024 });
app.get('/health', () => ({}));
app.post<{ Body: any[] }>('/ingest/:source', async ({ body }, reply) => {
  const now = new Date().toISOString();
  let rows = '';
  for (const event of body) {
    const { service, message, level, ms, page } = event;
    const labels = JSON.stringify({ service, level, ms, page });
    rows += `${now}\t${escaped(service)}\t${escaped(message)}\t${escaped(labels)}\t${escaped(JSON.stringify(event))}\n`;
  }
  await new Promise((committed) => {
    pending.push({ rows, committed });
    if (idle.length > 0) void write(idle.pop());
  });
  return reply.code(202).send({ ingested: body.length });
});
await app.listen({ host: '127.0.0.1', port: Number(process.argv[2]) });
