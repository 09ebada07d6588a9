export * from './mute.js';
export * from './trigger.js';
