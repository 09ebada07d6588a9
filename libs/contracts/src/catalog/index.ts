export * from './catalog.js';
export * from './description.js';
export * from './import.js';
export * from './project-views.js';
export * from './project.js';
export * from './views.js';
