export * from './caller.js';
export * from './keys.js';
