import { once } from 'node:events';
import http from 'node:http';

function serviceFor(path) {
  if (/^\/(ingest|v1|ping)\//.test(path)) return 'ingest';
  return /^\/mcp\/?(\?|$)/.test(path) ? 'mcp-gateway' : 'api';
}

/** Stands where nginx or an Ingress does: one port, each path to its service, replicas in turn. */
export async function startRouter(port, portsOf) {
  const agent = new http.Agent({ keepAlive: true });
  let turn = 0;
  const server = http.createServer((request, response) => {
    const { method, url: path, headers } = request;
    const ports = portsOf(serviceFor(path));
    if (ports.length === 0) return void response.writeHead(503).end();
    const target = { host: '127.0.0.1', port: ports[turn++ % ports.length], method, path, headers, agent };
    const upstream = http.request(target, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    upstream.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
    response.on('close', () => response.writableFinished || upstream.destroy());
    request.pipe(upstream);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    close() {
      server.close();
      server.closeAllConnections();
      agent.destroy();
    },
  };
}
