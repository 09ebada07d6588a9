import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Gate, sourceHeaderOf } from './gate.js';
import { INGEST_PATHS } from './refusals.js';

/** These routes are public because a key in the URL is enough. Without one, the body is not even read. */
export function refuseStrangersEarly(app: NestFastifyApplication): void {
  const gate = app.get(Gate);
  app
    .getHttpAdapter()
    .getInstance()
    .addHook('onRequest', (request, _reply, done) => {
      if (request.caller || request.method !== 'POST' || request.is404 || !INGEST_PATHS.test(request.url))
        return done();
      const key = (request.params as { key?: string }).key ?? sourceHeaderOf(request.headers) ?? '';
      gate.admit(key, undefined, true).then(() => done(), done);
    });
}
