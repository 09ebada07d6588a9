import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';

export interface ServerEvent {
  event: string;
  data: unknown;
  /** Comes back as `Last-Event-ID` when the client reconnects. */
  id?: number;
}

/** Sent when there is nothing to say, so that a proxy keeps the connection. */
export const KEEP_ALIVE = null;

/** Answers with server-sent events until `produce` ends. Its signal aborts when the client goes. */
export function sendEvents(
  reply: FastifyReply,
  produce: (gone: AbortSignal) => AsyncIterable<ServerEvent | typeof KEEP_ALIVE>,
): FastifyReply {
  const gone = new AbortController();
  reply.raw.once('close', () => gone.abort());
  async function* frames(): AsyncGenerator<string> {
    yield ': open\n\n';
    for await (const item of produce(gone.signal)) {
      const id = item?.id === undefined ? '' : `id: ${item.id}\n`;
      yield item ? `${id}event: ${item.event}\ndata: ${JSON.stringify(item.data)}\n\n` : ':\n\n';
    }
  }
  const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store', 'x-accel-buffering': 'no' };
  return reply.headers(headers).send(Readable.from(frames()));
}
