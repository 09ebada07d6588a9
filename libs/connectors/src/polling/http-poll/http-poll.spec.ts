import { expect, test } from '@jest/globals';
import { Polled } from '#test/polled';
import { useStub } from '#test/use-stub';
import { httpPoll } from './http-poll.js';

const server = useStub();
const follow = (config = {}) => new Polled(httpPoll, { url: `${server.url}/items`, ...config });
const byId = { id_field: 'id', text_template: '{id}' };

function paged(ids, size) {
  return ({ query }) => {
    const from = Number(query.get('from'));
    const headers =
      from + size < ids.length
        ? { link: `</items?from=0>; rel="first", </items?from=${from + size}>; rel="next"` }
        : {};
    return { headers, body: ids.slice(from, from + size).map((id) => ({ id })) };
  };
}

test('posts as configured, and maps each item at payload_key', async () => {
  server.answer = () => ({ body: { data: { items: [{ at: 1767225600, wind: { kmh: 41 }, kind: 'gust' }, 7] } } });
  const events = await follow({
    ...{ method: 'POST', body: '{"city":"Berlin"}', credential: 'hush', credential_header: 'X-Key' },
    ...{
      payload_key: 'data.items',
      text_template: 'wind {wind.kmh}',
      event_time_field: 'at',
      event_type_field: 'kind',
    },
  }).poll();
  expect(events).toMatchObject([
    { key: 'polled', type: 'gust', text: 'wind 41', at: Date.parse('2026-01-01') },
    { type: 'api_reading', text: '{"value":7}' },
  ]);
  expect(server.requests).toMatchObject([{ method: 'POST', body: '{"city":"Berlin"}', headers: { 'x-key': 'hush' } }]);
});

test('follows Link headers to the end, and repeats nothing however long the listing', async () => {
  const ids = Array.from({ length: 12_000 }, (_, n) => n);
  server.answer = paged(ids, 2000);
  const source = follow(byId);
  expect(await source.poll()).toHaveLength(12_000);
  ids.push(-1);
  expect(await source.texts()).toEqual(['-1']);
});

test('a rate limit in the middle of a listing resumes at that page', async () => {
  const pages = paged([1, 2, 3], 1);
  server.answer = (request) => (request.query.get('from') === '2' ? { status: 429 } : pages(request));
  const source = follow(byId);
  expect([await source.texts(), source.failure.status]).toEqual([['1', '2'], 429]);
  server.answer = pages;
  expect(await source.texts()).toEqual(['3']);
  expect(server.requests).toHaveLength(4);
});

test('64-bit ids stay apart, and an item without one is not lost', async () => {
  server.answer = () => ({ body: '\ufeff[{"id":9007199254740993},{"id":9007199254740992},{"name":"a"}]' });
  const source = follow(byId);
  expect(await source.texts()).toEqual(['9007199254740993', '9007199254740992', '{"name":"a"}']);
  expect(await source.texts()).toEqual([]);
});

test.each([
  [{ body: '<html>Sign in</html>', headers: { 'content-type': 'text/html' } }, /not JSON.*text\/html/],
  [{ body: { results: [] } }, /nothing at payload_key "data". It has: results/],
  [{ body: { data: [] }, headers: { link: '<http://127.0.0.1:1/x>; rel="next"' } }, /on another server/],
])('an answer that cannot be used names the cause: %#', async (answer, cause) => {
  server.answer = () => answer;
  const source = follow({ payload_key: 'data' });
  await source.poll();
  expect(source.failure.message).toMatch(cause);
});

test('discovery proposes a config that works, without the credential', async () => {
  server.answer = () => ({
    body: { page: { deploys: [{ id: 1, service: 'cart', created_at: '2026-01-01T00:00:00Z', took: { s: 4 } }] } },
  });
  const { proposed_config } = await follow({ credential: 'hush' }).discover();
  expect(JSON.stringify(proposed_config)).not.toContain('hush');
  expect(await follow(proposed_config).poll()).toMatchObject([
    { key: 'cart', at: Date.parse('2026-01-01'), numbers: { took_s: 4 } },
  ]);
});
