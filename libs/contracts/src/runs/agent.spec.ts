import { expect, test } from '@jest/globals';
import { agentSchema, maxRoundsOf } from './agent.js';
import { mcpServerSchema } from './mcp-server.js';
import { PRESETS } from './presets.js';

const agent = (fields) => agentSchema.safeParse({ name: 'triage', prompt: 'Look.', ...fields });

test('verdicts are words or described words, in lower case, and the result is accepted again', () => {
  const { data } = agent({ verdicts: ['RCA', { verdict: 'on-fire', when: 'it burns' }] });
  expect(data.verdicts).toEqual([
    { verdict: 'rca', when: '' },
    { verdict: 'on-fire', when: 'it burns' },
  ]);
  expect(agentSchema.parse(data)).toEqual(data);
});

test.each([
  [{ max_rounds: 0 }, 'max_rounds'],
  [{ max_rounds: 25 }, 'max_rounds'],
  [{ verdicts: ['No_Op'] }, 'verdicts'],
  [{ verdicts: ['two words'] }, 'verdicts'],
  [{ verdicts: ['rca', { verdict: 'RCA' }] }, 'verdicts'],
  [{ verdicts: [...'abcdefghijk'] }, 'verdicts'],
  [{ handoffs: [{ verdict: 'rca', agent: 'triage' }] }, 'handoffs'],
  [{ handoffs: ['rca', 'RCA'].map((verdict) => ({ verdict, agent: 'fixer' })) }, 'handoffs'],
  [{ allowed_tools: { ops: ['du'] } }, 'allowed_tools'],
  [{ provider: 'anthropic', model: 'gpt-5' }, 'model'],
  [{ prompt: ' \n' }, 'prompt'],
])('%j is refused at %s', (fields, field) => {
  expect(agent(fields).error.issues.map(({ path }) => path[0])).toEqual([field]);
});

test('max rounds is 6, or 12 with MCP servers, unless it is set', () => {
  const given = [{}, { mcp_servers: ['ops'] }, { mcp_servers: ['ops'], max_rounds: 3 }];
  expect(given.map((fields) => maxRoundsOf(agent(fields).data))).toEqual([6, 12, 3]);
});

test.each(PRESETS)('the preset $id is a valid agent', ({ id, label, ...fields }) => {
  expect(agent({ name: id, ...fields }).error).toBeUndefined();
});

test.each([
  [{ url: 'npx -y some-server' }, /stdio/i],
  [{ command: 'npx' }, /stdio/i],
  [{ url: 'https://me:pass@example.com/mcp' }, /auth_value/],
  [{ url: 'https://example.com/mcp', auth_value: 'Bearer a\r\nX-Other: b' }, /one line/],
])('the MCP server %j is refused with the reason', (fields, reason) => {
  expect(mcpServerSchema.safeParse({ name: 'ops', ...fields }).error.issues[0].message).toMatch(reason);
});
