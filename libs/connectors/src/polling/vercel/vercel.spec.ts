import { expect, test } from '@jest/globals';
import { readJson } from '../../core/index.js';
import { vercel } from './vercel.js';

const read = (entry) => vercel.read(readJson(JSON.stringify(entry))[0], {}, {})[0];

test("a function's log goes under its project", () => {
  const entry = {
    source: 'lambda',
    projectId: 'prj_1',
    projectName: 'shop',
    level: 'warning',
    message: 'slow\n',
    timestamp: 1767225600000,
  };
  expect(read(entry)).toMatchObject({
    key: 'shop',
    type: 'lambda',
    text: 'slow',
    labels: { level: 'warn' },
    at: 1767225600000,
  });
});

test('a request with no message is told by its method, path and status', () => {
  const proxy = { method: 'GET', path: '/cart?x=1', statusCode: 502, vercelCache: 'MISS' };
  expect(read({ source: 'edge', projectId: 'prj_1', path: '/cart', proxy })).toMatchObject({
    key: 'prj_1',
    text: 'GET /cart?x=1 -> 502',
    fields: { status_code: '502', path: '/cart', url: '/cart?x=1', cache: 'MISS' },
  });
});
