export * from './catalog.js';
export * from './project.js';
