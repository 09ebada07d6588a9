import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { call, conclude, inTurn, say, ScriptedModel, think } from '#test/scripted-model';
import { Bench, BRIEF, PLAIN } from '../testing/bench.js';
import { tally } from '../loop/history.js';
import { ProviderModel } from './connect.js';
import { promptRoom } from './context.js';
import { costOf, priceOf } from './prices.js';

const server = new ScriptedModel();
beforeAll(() => server.start());
afterAll(() => server.stop());

function benchOn(api, answer, { rules = {}, model = 'some-model', brief = BRIEF.text, ...fields } = {}) {
  const { prompt, requests } = server.script(answer);
  const bench = new Bench([], rules);
  bench.steps = [{ ...BRIEF, system: prompt, text: brief }];
  bench.model = new ProviderModel({ id: api, api, base_url: server.url, prices: {}, ...fields }, model);
  return Object.assign(bench, { sent: requests });
}

describe.each(['anthropic', 'openai'])('the %s format', (api) => {
  test('carries calls, results, errors and empty replies to a conclusion', async () => {
    const answers = [[say('Looking.'), call('read', { window: '1h' }), call('nothing')], [], conclude()];
    const bench = benchOn(api, () => answers.shift());
    expect((await bench.run()).status).toBe('ok');
    expect(bench.ran).toMatchObject([{ name: 'read', args: { window: '1h' } }]);
    expect(bench.sent[1].results.map(({ isError }) => isError)).toEqual([false, true]);
    expect([bench.sent[2].tools, bench.sent[0].body.max_tokens]).toEqual([['conclude'], 2048]);
  });

  test('turns the tools off for the last call', async () => {
    const bench = benchOn(api, inTurn(call('read'), say('Logs.')), { rules: { ...PLAIN, maxRounds: 1 } });
    expect([(await bench.run()).status, bench.sent[1].tools]).toEqual(['ok', []]);
  });

  test('M4: knows a reply that was cut off, even when its arguments parse', async () => {
    const bench = benchOn(api, inTurn({ content: [call('ops__note')], cutOff: true }, conclude()));
    expect([(await bench.run()).status, bench.ran]).toEqual(['ok', []]);
  });

  test('counts cached tokens apart', async () => {
    const bench = benchOn(api, () => ({ content: [conclude()], usage: { input: 700, cached: 300 } }));
    await bench.run();
    expect(tally(bench.steps)).toMatchObject({ input_tokens: 700, cache_read_input_tokens: 300, cost_usd: null });
  });

  test('M5: a model that refuses a forced tool is asked again without force', async () => {
    const forced = ({ body }) => (body.tool_choice.type ?? body.tool_choice) !== 'auto';
    const bench = benchOn(api, (request) =>
      forced(request) ? { status: 400 } : inTurn(say('Logs.'), conclude())(request),
    );
    expect([(await bench.run()).status, bench.sent.map(forced), bench.sent[2].tools]).toEqual([
      'ok',
      [false, true, false],
      ['conclude'],
    ]);
  });

  test('says so when the answer is no message', async () => {
    expect((await benchOn(api, () => ({ status: 200 })).run()).error).toContain('without a message');
  });

  test('goes on from the transcript of the other format', async () => {
    const other = api === 'openai' ? 'anthropic' : 'openai';
    const before = benchOn(other, inTurn([say('Looking.'), call('read')], { status: 401 }));
    expect(await before.run()).toEqual({
      status: 'failed',
      error: `The model provider ${other} answered 401: scripted error`,
    });
    const after = benchOn(api, () => conclude());
    after.steps.push(...before.steps.slice(1));
    expect([(await after.run()).status, after.sent[0].results.length]).toEqual(['ok', 1]);
  });
});

describe('Anthropic', () => {
  test('M2, M5: thinking goes back unchanged and in order, and never with a forced tool', async () => {
    const content = [
      think('Is it the logs?'),
      { type: 'redacted_thinking', data: 'opaque' },
      say('Looking.'),
      call('read'),
    ];
    const bench = benchOn('anthropic', inTurn(content, conclude()), { rules: { maxRounds: 1 } });
    expect((await bench.run()).status).toBe('ok');
    expect(bench.sent[1].body).toMatchObject({ tool_choice: { type: 'auto' }, messages: { 1: { content } } });
    expect(bench.sent[1].tools).toEqual(['conclude']);
  });

  test('marks the instructions and the latest message for the cache, and keeps the prefix the same', async () => {
    const bench = benchOn('anthropic', inTurn(call('read'), conclude()));
    await bench.run();
    const [first, second] = bench.sent.map(({ body }) => body);
    for (const block of [second.system[0], second.messages.at(-1).content.at(-1)])
      expect(block.cache_control).toEqual({ type: 'ephemeral' });
    const prefix = ({ tools, system, messages }) =>
      JSON.stringify([tools, system, messages[0]], (key, value) => (key === 'cache_control' ? undefined : value));
    expect(prefix(second)).toBe(prefix(first));
  });

  test('a bearer token wins over the key', async () => {
    const bench = benchOn('anthropic', () => conclude(), { api_key: 'key', auth_token: 'token' });
    await bench.run();
    expect([bench.sent[0].headers.authorization, bench.sent[0].headers['x-api-key']]).toEqual([
      'Bearer token',
      undefined,
    ]);
  });
});

describe('OpenAI-compatible servers', () => {
  test("M1: Gemini's thought signature goes back on its call, also after a resume", async () => {
    const extra_content = { google: { thought_signature: 'c2lnbmVk' } };
    const bench = benchOn('openai', inTurn(call('ops__prune', {}, { extra_content }), conclude()), {
      model: 'gemini-3-pro',
    });
    bench.decide(await bench.run(), 'approved');
    expect((await bench.run()).status).toBe('ok');
    expect(bench.sent[1].body.messages[2].tool_calls[0].extra_content).toEqual(extra_content);
  });

  test('calls with no id, one id or broken arguments are each answered', async () => {
    const odd = [
      call('read', { n: 1 }, { id: '' }),
      call('read', { n: 2 }, { id: 'x' }),
      call('read', '{"n":', { id: 'x' }),
    ];
    const bench = benchOn('openai', inTurn(odd, conclude()));
    expect([(await bench.run()).status, bench.sent[1].results.map(({ isError }) => isError)]).toEqual([
      'ok',
      [false, false, true],
    ]);
  });

  test('thinking left in the text is no part of the finding', async () => {
    const bench = benchOn('openai', () => say('<think>Hmm.</think>\nIt is the logs.'), {
      rules: PLAIN,
      model: 'gpt-5',
    });
    expect([(await bench.run()).conclusion.note, bench.sent[0].body.max_completion_tokens]).toEqual([
      'It is the logs.',
      2048,
    ]);
  });

  const brief = 'a line of the brief\n'.repeat(1200);
  const lengthOf = ({ body }) => body.messages.reduce((sum, { content }) => sum + content.length, 0);

  test('M10: every prompt is sized to the configured context', async () => {
    const bench = benchOn('openai', inTurn(call('big', { n: 1 }), call('big', { n: 2 }), conclude()), {
      brief,
      context_tokens: 4096,
    });
    bench.tools = [bench.tool('big', { run: () => ({ outcome: 'ok', text: 'x'.repeat(8000) }) })];
    expect((await bench.run()).status).toBe('ok');
    for (const request of bench.sent) expect(lengthOf(request)).toBeLessThan(promptRoom(4096));
    expect([bench.sent[2].results[0].text.length > 500, bench.sent[2].body.max_tokens]).toEqual([true, 1024]);
  });

  test('M10: a count far below what was sent raises a warning', async () => {
    const warningAt = async (input) => {
      const bench = benchOn('openai', () => ({ content: [conclude()], usage: { input } }), { brief: brief + brief });
      await bench.run();
      return bench.of('reply')[0].warning;
    };
    expect([await warningAt(4096), await warningAt(12_000)]).toEqual([
      expect.stringContaining('context_tokens'),
      undefined,
    ]);
  });

  test('M10: a context that the server names in its refusal is learned', async () => {
    const message = 'request (7000 tokens) exceeds the available context size (4096 tokens), try increasing it';
    const bench = benchOn('openai', (request) => (lengthOf(request) > 9000 ? { status: 400, message } : conclude()), {
      brief,
    });
    expect([(await bench.run()).status, bench.sent.length]).toEqual(['ok', 2]);
    const hopeless = benchOn('openai', () => ({ status: 400, message }));
    expect(await hopeless.run()).toEqual({ status: 'failed', error: expect.stringContaining('context is too small') });
  });
});

test('cost follows the list price or the configured one, and is unknown otherwise', () => {
  const usage = {
    input_tokens: 1e6,
    output_tokens: 1e6,
    cache_creation_input_tokens: 1e6,
    cache_read_input_tokens: 1e6,
  };
  const cost = (model) => costOf(priceOf({ prices: { mine: { input: 1, output: 2 } } }, model), usage);
  expect(['claude-haiku-4-5-20251001', 'mine', 'claude-opus-9', 'constructor'].map(cost)).toEqual([
    7.35,
    5,
    null,
    null,
  ]);
});

test('no request was one that the APIs would refuse', () => {
  expect(server.refusals).toEqual([]);
});
