import { expect, test } from '@jest/globals';
import { useInstance } from '#test/instance';

const app = useInstance({ FIRSTLOOK_METRICS_TOKEN: 'scraper' });

test('health needs no token, and everything else does', async () => {
  expect(await app.as(null).get('/health')).toMatchObject({ status: 'ok', auth_required: true });
  expect(await app.as(null).send('GET', '/metrics')).toMatchObject({
    status: 401,
    body: { detail: expect.any(String) },
  });
  expect((await app.as('wrong').send('GET', '/api/openapi.json')).status).toBe(401);
  expect((await app.get('/api/openapi.json')).paths).toHaveProperty(['/health']);
});

test('the metrics token opens the metrics alone', async () => {
  expect(await app.as('scraper').get('/metrics')).toContain('tares_info{version=');
  expect((await app.as('scraper').send('GET', '/api/openapi.json')).status).toBe(401);
});

test('an unknown API path is a JSON 404', async () => {
  expect(await app.send('GET', '/api/nothing')).toMatchObject({ status: 404, body: { detail: expect.any(String) } });
});
