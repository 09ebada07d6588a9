export * from './entity-rule.js';
export * from './event.js';
export * from './ingest.js';
export * from './kafka.js';
export * from './source.js';
export * from './storage.js';
