export * from './source-routes.js';
export * from './source-status.js';
