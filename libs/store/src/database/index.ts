export * from './area.js';
export * from './database.js';
export * from './ids.js';
export * from './notifications.js';
export * from './options.js';
export * from './outage.js';
export * from './paging.js';
export * from './secret-box.js';
