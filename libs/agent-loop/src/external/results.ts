import { cleanText, cutText, describeError } from '#libs/contracts';
import type { Redact } from '../tools/redactor.js';
import type { ToolOutput } from '../tools/tool.js';
import type { CallResult } from './connection.js';

export const MAX_TOOL_RESULT = 8000;
/** The OpenAI format has no mark for an error, so one is put in front of the text. */
const ERROR_MARK = 'Error: '.length;
/** MCP's codes for a closed connection and a timeout. */
const NO_ANSWER = [-32000, -32001];

export function outputOf({ content, structuredContent, isError }: CallResult, redact: Redact): ToolOutput {
  const blocks = (content ?? []).map(textOf);
  // A server should repeat its structured data as text. Many give only a summary, or nothing.
  const repeated = blocks.some((text) => /^\s*[[{]/.test(text));
  if (structuredContent != null && !repeated) blocks.push(JSON.stringify(structuredContent));
  const text = blocks.join('\n').trim() || (isError ? 'The tool failed, and gave no reason.' : '(no output)');
  return capped(isError ? 'error' : 'ok', text, redact);
}

/** A call that got no result. Unless the server plainly turned it down, a write may still have happened. */
export function outputOfFailure(error: unknown, writes: boolean, redact: Redact): ToolOutput {
  const { code } = Object(error) as { code?: unknown };
  const reason = describeError(error);
  const answered = typeof code === 'number' && code < 500 && code !== -1 && !NO_ANSWER.includes(code);
  if (!writes || answered || /ECONNREFUSED|ENOTFOUND|EAI_AGAIN/.test(reason)) {
    return capped('error', `The call failed: ${reason}`, redact);
  }
  return capped('unknown', `The call got no answer, so it may or may not have happened: ${reason}`, redact);
}

function textOf({ type, text, resource, uri }: Record<string, unknown>): string {
  const inner = Object(resource) as { text?: unknown; uri?: unknown };
  const shown = [text, inner.text, uri, inner.uri].find((value) => typeof value === 'string');
  return shown ?? `[${String(type)} content left out]`;
}

/** Secrets are hidden before the cut. Of a huge text only the start is read, and its margin, which may end in half a secret, is dropped. */
function capped(outcome: ToolOutput['outcome'], text: string, redact: Redact): ToolOutput {
  const marker = `\n[cut: the result had ${text.length.toLocaleString('en-US')} characters]`;
  const limit = MAX_TOOL_RESULT - (outcome === 'ok' ? 0 : ERROR_MARK);
  const margin = 4 * MAX_TOOL_RESULT;
  const read = cleanText(redact(text.slice(0, 2 * margin)));
  return { outcome, text: cutText(text.length > 2 * margin ? read.slice(0, -margin) + marker : read, limit, marker) };
}
