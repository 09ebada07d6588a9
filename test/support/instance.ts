import { afterAll, beforeAll } from '@jest/globals';
import { Instance } from './up-process.js';

export * from './up-process.js';

/** One instance for a whole test file. `env` may be a function, for values that an earlier `beforeAll` makes. */
export function useInstance(env = {}, args = []) {
  const instance = new Instance(env, args);
  beforeAll(() => instance.start());
  afterAll(() => instance.stop());
  return instance;
}
