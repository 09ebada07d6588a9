import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';

/**
 * An HTTP server on loopback, or on a Unix socket. `answer` gets `{method, path, query, headers, body}` and gives
 * `{status?, headers?, body?}`, where a body that is no string or buffer is sent as JSON. It may be replaced at any time.
 */
export class StubServer {
  requests = [];
  url = '';
  answer;
  server = http.createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, 'http://stub');
    const seen = { method: request.method, path, query, headers: request.headers, body: await text(request) };
    this.requests.push({ ...seen, at: Date.now() });
    const { status = 200, headers = {}, body = '' } = await this.answer(seen);
    const raw = typeof body === 'string' || ArrayBuffer.isView(body);
    response.writeHead(status, headers).end(raw ? body : JSON.stringify(body));
  });

  constructor(answer = () => ({})) {
    this.answer = answer;
  }

  async start(socketPath = undefined) {
    await once(socketPath ? this.server.listen(socketPath) : this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = socketPath ? `unix://${socketPath}` : `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  async stop() {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }
}
