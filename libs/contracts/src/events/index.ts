export * from './entity-rule.js';
export * from './event.js';
export * from './source.js';
