export * from './condition.js';
export * from './filter.js';
export * from './firing.js';
export * from './inspection.js';
export * from './mute.js';
export * from './predicate.js';
export * from './trigger.js';
