export * from './agent.js';
export * from './mcp-server.js';
