import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadConfig } from '#libs/platform';
import { ROOT } from '#test/root';
import { dataFolderPath } from './settings.js';

test('the manual lists every setting', () => {
  const manual = readFileSync(join(ROOT, 'docs/cli.md'), 'utf8');
  const names = Object.keys(loadConfig({})).map((name) => name.toUpperCase());
  expect(names).toContain('SECRET_KEY');
  expect(names.filter((name) => !new RegExp(`\`(FIRSTLOOK_)?${name}\``).test(manual))).toEqual([]);
});

test('a tilde that no shell expanded means the home folder', () => {
  expect(dataFolderPath('~/data')).toBe(join(homedir(), 'data'));
  expect(dataFolderPath('~data')).toBe(join(process.cwd(), '~data'));
});
