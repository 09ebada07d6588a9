import { Api, type ClientOptions, DEFAULT_URL } from '../client/api.js';
import { configFrom, type ServerOptions } from './compose.js';
import { serveAlone } from './serve.js';

export interface McpOptions extends ServerOptions, ClientOptions {
  transport: 'streamable-http' | 'http' | 'stdio';
}

/** The gateway alone. Over HTTP each caller brings a token; over stdio there is one caller, who uses ours. */
export async function mcp(options: McpOptions): Promise<void> {
  if (options.transport === 'stdio') {
    const { url, token } = await Api.open(options);
    if (!token) throw new Error('Give --token, or set FIRSTLOOK_AUTH_TOKEN.');
    return (await import('#services/mcp-gateway')).serveStdio(url, token);
  }
  const url = (await Api.find(options))?.url ?? DEFAULT_URL;
  await serveAlone('mcp-gateway', { ...configFrom({ host: options.host, port: options.port ?? '8788' }), url });
}
