export * from './catalog.js';
export * from './project.js';
export * from './import.js';
