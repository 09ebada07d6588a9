export * from './address-guard.js';
export * from './client.js';
export * from './outbound-error.js';
export * from './retry-after.js';
export * from './transport.js';
