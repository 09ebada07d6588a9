import { randomBytes } from 'node:crypto';
import type OpenAI from 'openai';
import { MINUTE, type Provider, type StepOf, type ToolCall } from '#libs/contracts';
import { portableSchema } from '../tools/schemas.js';
import type { Arguments } from '../tools/tool.js';
import { noMessage, type Wire, type WireReply } from './model.js';
import type { Message } from './transcript.js';

type Assistant = OpenAI.ChatCompletionAssistantMessageParam;
type FunctionCall = OpenAI.ChatCompletionMessageFunctionToolCall;

/** The API's limit on the tools of one request. */
export const MAX_OPENAI_TOOLS = 128;

export async function openAiWire(provider: Provider): Promise<Wire> {
  const { default: Client } = await import('openai');
  const baseURL = withVersion(provider.base_url ?? 'https://api.openai.com');
  const isVendor = new URL(baseURL).hostname === 'api.openai.com';
  // The key is always given, so that the SDK never sends the environment's to another endpoint.
  const client = new Client({
    baseURL,
    apiKey: provider.api_key ?? 'none',
    ...(!isVendor && { organization: null, project: null }),
    // A model on a CPU can take minutes over its first prompt.
    timeout: (isVendor ? 2 : 5) * MINUTE,
    maxRetries: 0,
  });
  return async (model, { system, messages, tools, choice }, maxTokens, signal) => {
    const offered = tools.map(({ name, description, schema }) => ({
      type: 'function' as const,
      function: { name, description, parameters: portableSchema(schema) },
    }));
    const body: OpenAI.ChatCompletionCreateParamsNonStreaming = {
      model,
      // OpenAI's reasoning models refuse the older name, and Ollama knows no other.
      ...(isVendor || /^(gpt-[5-9]|o\d)/.test(model)
        ? { max_completion_tokens: maxTokens }
        : { max_tokens: maxTokens }),
      messages: [{ role: 'system', content: system }, ...messages.flatMap((message) => messagesOf(message, provider))],
      // Ollama ignores tool_choice, so tools that may not be called are not sent.
      ...(choice !== 'none' && { tools: offered, tool_choice: choice }),
    };
    return replyOf(await client.chat.completions.create(body, { signal }), provider);
  };
}

/** People give a local server's address with or without its `/v1`. */
function withVersion(url: string): string {
  return new URL(url).pathname === '/' ? new URL('/v1', url).href : url;
}

function messagesOf(message: Message, provider: Provider): OpenAI.ChatCompletionMessageParam[] {
  if (message.role === 'assistant') return [assistantOf(message.reply, provider)];
  const answers = message.answers.map(({ callId, text, isError }) => ({
    role: 'tool' as const,
    tool_call_id: callId,
    content: isError ? `Error: ${text}` : text,
  }));
  return [...answers, { role: 'user', content: message.texts.join('\n\n') }];
}

/** The provider's own message goes back with whatever it added, such as Gemini's thought signatures. */
function assistantOf({ native, provider, text, calls }: StepOf<'reply'>, current: Provider): Assistant {
  if (provider === current.id && native && !Array.isArray(native)) return native as Assistant;
  return { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls: calls.map(functionCallOf) }) };
}

function functionCallOf({ id, name, arguments: args }: ToolCall): FunctionCall {
  return { id, type: 'function', function: { name, arguments: JSON.stringify(args) } };
}

function replyOf({ choices, usage }: Partial<OpenAI.ChatCompletion>, provider: Provider): WireReply {
  const [choice] = choices ?? [];
  if (!choice?.message) throw noMessage(provider.id);
  const { content, refusal, annotations, tool_calls, ...extras } = choice.message;
  const sent = (tool_calls ?? []) as FunctionCall[];
  const calls = sent.map((call, index) => callOf(call, sent.slice(0, index)));
  const cached = usage?.prompt_tokens_details?.cached_tokens ?? 0;
  const refused = choice.finish_reason === 'content_filter' || Boolean(refusal);
  return {
    text: withoutThinking(content ?? ''),
    calls,
    stop: choice.finish_reason === 'length' ? 'cut_off' : refused ? 'refused' : 'done',
    usage: {
      input_tokens: (usage?.prompt_tokens ?? 0) - cached,
      output_tokens: usage?.completion_tokens ?? 0,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: cached,
    },
    native: {
      ...Object.fromEntries(Object.entries(extras).filter(([, value]) => value !== null)),
      role: 'assistant',
      content: content ?? '',
      ...(calls.length > 0 && {
        tool_calls: calls.map((call, index) => ({ ...sent[index], ...functionCallOf(call) })),
      }),
    },
  };
}

/** Some servers send no call id, or the same one for every call. */
function callOf({ id, function: { name, arguments: sent } }: FunctionCall, before: FunctionCall[]): ToolCall {
  const unique = id && !before.some((other) => other.id === id) ? id : `call_${randomBytes(8).toString('hex')}`;
  // Some servers send the arguments as an object, not as its text.
  const text = typeof sent === 'string' ? sent : JSON.stringify(sent ?? {});
  const args = parseArguments(text);
  return { id: unique, name, arguments: args ?? {}, ...(!args && { malformed: text }) };
}

function parseArguments(text: string): Arguments | undefined {
  try {
    const parsed: unknown = JSON.parse(text || '{}');
    return parsed && typeof parsed === 'object' && !Array.isArray(parsed) ? (parsed as Arguments) : undefined;
  } catch {
    return undefined;
  }
}

/** A server with no reasoning parser leaves the model's thinking in front of its answer. */
function withoutThinking(text: string): string {
  const end = text.lastIndexOf('</think>');
  return end < 0 ? text : text.slice(end + '</think>'.length).trimStart();
}
