import { cutText, type TokenUsage } from '#libs/contracts';
import type { ModelRequest } from './model.js';

const MAX_REPLY_TOKENS = 2048;
/** Logs, with their ids and times, take far more tokens than prose does. */
const CHARS_PER_TOKEN = 2.5;
/** No tokenizer does better than this on a whole prompt. */
const MOST_CHARS_PER_TOKEN = 8;
const LEAST_KEPT = 200;
const SHORTENED = '\n[shortened to fit the context]';

export function replyTokens(contextTokens: number | undefined): number {
  return Math.min(MAX_REPLY_TOKENS, Math.floor((contextTokens ?? Infinity) / 4));
}

/** The characters that a request may hold. */
export function promptRoom(contextTokens: number): number {
  return Math.floor((contextTokens - replyTokens(contextTokens)) * CHARS_PER_TOKEN);
}

export function sizeOf({ system, tools, messages, choice }: ModelRequest): number {
  const texts = messages.flatMap((message) =>
    message.role === 'user'
      ? [...message.texts, ...message.answers.map(({ text }) => text)]
      : [message.reply.text, JSON.stringify(message.reply.calls)],
  );
  const offered =
    choice === 'none' ? [] : tools.map(({ name, description, schema }) => JSON.stringify([name, description, schema]));
  return [system, ...offered, ...texts].reduce((sum, text) => sum + text.length, 0);
}

/** Shortens the earlier tool results first, oldest first. Then the brief and the latest results share the loss. */
export function fitted(request: ModelRequest, contextTokens: number): ModelRequest {
  let excess = sizeOf(request) - promptRoom(contextTokens);
  if (excess <= 0) return request;
  const messages = structuredClone(request.messages);
  const users = messages.filter((message) => message.role === 'user');
  const shorten = (text: string, by: number): string =>
    cutText(text, Math.max(LEAST_KEPT, text.length - by), SHORTENED);
  for (const answer of users.slice(0, -1).flatMap(({ answers }) => answers)) {
    const short = shorten(answer.text, Math.max(0, excess));
    excess -= answer.text.length - short.length;
    answer.text = short;
  }
  if (excess > 0) {
    const { texts } = users[0]!;
    const { answers } = users.at(-1)!;
    const spare = (text: string): number => Math.max(0, text.length - LEAST_KEPT);
    const share =
      excess /
      Math.max(
        1,
        answers.reduce((sum, { text }) => sum + spare(text), spare(texts[0]!)),
      );
    texts[0] = shorten(texts[0]!, Math.ceil(spare(texts[0]!) * share));
    for (const answer of answers) answer.text = shorten(answer.text, Math.ceil(spare(answer.text) * share));
  }
  return { ...request, messages };
}

/** The context that a server names as it refuses a prompt: llama.cpp, vLLM and OpenAI, then Anthropic. */
export function contextNamedIn(message: string): number | undefined {
  const tokens = /(?:context size \(|maximum context length is |tokens > )(\d+)/.exec(message)?.[1];
  return tokens ? Number(tokens) : undefined;
}

/** Ollama drops what does not fit, and llama.cpp the tools that a chat template has no place for. Both answer 200. */
export function truncationWarning(request: ModelRequest, usage: TokenUsage): string | undefined {
  const counted = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens;
  if (counted === 0 || counted * MOST_CHARS_PER_TOKEN >= sizeOf(request)) return undefined;
  return "The model counted far fewer tokens than were sent, so the prompt was probably truncated. Raise the server's context and set the provider's context_tokens, or use a chat template that supports tools.";
}
