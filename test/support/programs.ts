import { describe, test } from '@jest/globals';
import { findProgram } from './find-program.js';

export { findProgram };

/** A suite that needs outside programs. Where one is missing it is skipped loudly, and under CI it fails. */
export function describeWith(programs, title, suite) {
  const missing = programs.filter((name) => !findProgram(name)).join(', ');
  if (!missing) return describe(title, suite);
  const message = `"${title}" needs ${missing}. Run .ci/install.`;
  if (process.env.CI === 'true') return test(title, () => Promise.reject(new Error(message)));
  process.stderr.write(`\n*** SKIPPED: ${message} ***\n\n`);
  test.skip(title, () => {});
}
