import { expect, test } from '@jest/globals';
import { describeNearlyFull, MEGABYTE } from './data-folder.js';

const describeDisk = (free, total) => describeNearlyFull('/data', { free: free * MEGABYTE, total: total * MEGABYTE });

test('a disk is nearly full in its last tenth, or its last 200 MB', () => {
  expect(describeDisk(5000, 100_000)).toMatch(/^The disk of \/data is nearly full \(5,000 MB left\)/);
  expect(describeDisk(150, 500)).toContain('150 MB left');
  expect(describeDisk(20_000, 100_000)).toBeUndefined();
});
