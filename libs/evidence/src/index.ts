export * from './brief/subject.js';
export * from './evidence.js';
export * from './evidence.module.js';
export * from './selection/filter-sql.js';
export * from './selection/sql-params.js';
export { describeChange } from './stats/stats.js';
export * from './text/format.js';
export * from './text/mask-secrets.js';
export * from './text/quote.js';
