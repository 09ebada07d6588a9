export * from './agent-fields.js';
export * from './notify.js';
