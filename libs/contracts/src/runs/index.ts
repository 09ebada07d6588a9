export * from './agent.js';
export * from './approval.js';
export * from './mcp-server.js';
export * from './note.js';
export * from './presets.js';
export * from './provider.js';
export * from './run.js';
export * from './step.js';
