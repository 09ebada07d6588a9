import type Anthropic from '@anthropic-ai/sdk';
import { MINUTE, type Provider, type StepOf } from '#libs/contracts';
import type { Arguments } from '../tools/tool.js';
import { type ModelRequest, noMessage, type Wire, type WireReply } from './model.js';
import type { Message } from './transcript.js';

type Block = Anthropic.ContentBlockParam;

const CACHE = { cache_control: { type: 'ephemeral' } } as const;

export async function anthropicWire(provider: Provider): Promise<Wire> {
  const { default: Client } = await import('@anthropic-ai/sdk');
  // Every credential is given, so that the SDK never sends one from the environment to another endpoint.
  const client = new Client({
    baseURL: provider.base_url?.replace(/\/v1\/?$/, '') ?? 'https://api.anthropic.com',
    apiKey: provider.auth_token ? null : (provider.api_key ?? 'none'),
    authToken: provider.auth_token ?? null,
    // The SDK sends a key as a bearer token, and many gateways still look for it here.
    defaultHeaders: provider.auth_token ? {} : { 'x-api-key': provider.api_key },
    timeout: 2 * MINUTE,
    maxRetries: 0,
  });
  return async (model, request, maxTokens, signal) => {
    const messages = request.messages.map((message) => messageOf(message, provider));
    // One mark lets the agent's runs share the tools and instructions. The other lets the next round reuse this one.
    const latest = messages.at(-1)!.content;
    latest.push({ ...latest.pop(), ...CACHE } as Block);
    const body: Anthropic.MessageCreateParamsNonStreaming = {
      model,
      max_tokens: maxTokens,
      system: [{ type: 'text', text: request.system, ...CACHE }],
      messages,
      tools: request.tools.map(({ name, description, schema }) => ({
        name,
        description,
        input_schema: { ...schema, type: 'object' },
      })),
      tool_choice: choiceOf(
        request,
        messages.flatMap(({ content }) => content),
      ),
    };
    const message = await client.messages.create(body, { signal });
    if (!Array.isArray(message.content)) throw noMessage(provider.id);
    return replyOf(message);
  };
}

function messageOf(message: Message, provider: Provider): { role: Message['role']; content: Block[] } {
  if (message.role === 'assistant') return { role: 'assistant', content: blocksOf(message.reply, provider) };
  const results = message.answers.map(({ callId, text, isError }): Block => ({
    type: 'tool_result',
    tool_use_id: safeId(callId),
    content: text,
    ...(isError && { is_error: true }),
  }));
  return { role: 'user', content: [...results, ...message.texts.map((text): Block => ({ type: 'text', text }))] };
}

/** The provider's own blocks go back as they came, signed thinking included. */
function blocksOf({ native, provider, text, calls }: StepOf<'reply'>, current: Provider): Block[] {
  const uses = calls.map((call): Block => ({
    type: 'tool_use',
    id: safeId(call.id),
    name: call.name,
    input: call.arguments,
  }));
  const blocks: Block[] =
    provider === current.id && Array.isArray(native) ? (native as Block[]) : [{ type: 'text', text }, ...uses];
  return blocks.filter((block) => block.type !== 'text' || block.text.trim());
}

/** For the calls of another provider, when an agent was moved in the middle of a run. */
function safeId(id: string): string {
  return id.replace(/[^\w-]/g, '_');
}

/** A model that thinks refuses a forced tool. It is still offered that tool alone, and told to call it. */
function choiceOf({ choice, tools }: ModelRequest, blocks: Block[]): Anthropic.ToolChoice {
  if (choice !== 'required') return { type: choice };
  const thinks = blocks.some(({ type }) => type === 'thinking' || type === 'redacted_thinking');
  return thinks ? { type: 'auto' } : { type: 'tool', name: tools[0]!.name };
}

function replyOf({ content, stop_reason, usage }: Anthropic.Message): WireReply {
  const cutOff = stop_reason === 'max_tokens' || stop_reason === 'model_context_window_exceeded';
  return {
    text: content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n'),
    calls: content.flatMap((block) =>
      block.type === 'tool_use' ? { id: block.id, name: block.name, arguments: Object(block.input) as Arguments } : [],
    ),
    stop: cutOff ? 'cut_off' : stop_reason === 'refusal' ? 'refused' : 'done',
    usage: {
      input_tokens: usage.input_tokens,
      output_tokens: usage.output_tokens,
      cache_creation_input_tokens: usage.cache_creation_input_tokens ?? 0,
      cache_read_input_tokens: usage.cache_read_input_tokens ?? 0,
    },
    native: content,
  };
}
