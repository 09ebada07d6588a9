export * from './config.js';
export * from './package.js';
