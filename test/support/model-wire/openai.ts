import { hasLoneSurrogate, textOf, toolsFault } from './common.js';

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function transcriptFault(messages) {
  let open = [];
  for (const { role, content, tool_calls, tool_call_id } of messages) {
    if (role === 'tool') {
      if (!open.includes(tool_call_id)) return 'a tool message must answer a call just before it';
      open = open.filter((id) => id !== tool_call_id);
      continue;
    }
    if (open.length > 0) break;
    if (tool_calls?.length === 0) return 'tool_calls must not be empty';
    if (!content && !tool_calls) return 'a message needs content or tool_calls';
    // llama.cpp and vLLM parse the arguments of earlier calls to fill their chat templates.
    if (tool_calls?.some((call) => !isJson(call.function.arguments))) return 'the arguments of a call must be JSON';
    open = tool_calls?.map(({ id }) => id) ?? [];
    if (open.some((id) => !id) || new Set(open).size < open.length) return 'each call needs an id of its own';
  }
  if (open.length > 0) return 'each call must be followed by a tool message';
}

/** Gemini takes a part of JSON Schema only. */
function geminiFault(schema) {
  if (schema.$ref || schema.$defs) return 'unknown name "$ref"';
  if (Array.isArray(schema.type)) return 'type cannot be a list';
  if (schema.type === 'array' && !schema.items) return 'items: missing field';
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), ...[schema.items ?? []].flat()];
  return inner.map(geminiFault).find(Boolean);
}

function fault(body) {
  const { model, messages, tools, tool_choice } = body;
  if (!model) return 'model is required';
  if (hasLoneSurrogate(body)) return 'the body is not valid JSON: a lone surrogate';
  if (tools?.length === 0 || tools?.length > 128) return 'tools must hold 1 to 128 entries';
  if (tool_choice && !tools) return 'tool_choice needs tools';
  if (/^(gpt-5|o\d)/.test(model) && body.max_tokens) return 'max_tokens is not supported: use max_completion_tokens';
  const schemas = (tools ?? []).map((tool) => [tool.function.name, tool.function.parameters]);
  const ofGemini = model.startsWith('gemini') && schemas.map(([, schema]) => geminiFault(schema)).find(Boolean);
  return transcriptFault(messages) ?? toolsFault(schemas) ?? ofGemini;
}

function read({ messages, tools = [], tool_choice }) {
  const [system, ...rest] = messages;
  const since = rest.slice(rest.findLastIndex(({ role }) => role === 'assistant') + 1);
  const results = since.filter(({ role }) => role === 'tool').map(textOf);
  return {
    turn: rest.filter(({ role }) => role === 'assistant').length,
    system: textOf(system),
    first: textOf(rest[0]),
    last: textOf(since),
    results: results.map((text) => ({ text, isError: text.startsWith('Error: ') })),
    tools: tool_choice === 'none' ? [] : tools.map((tool) => tool.function.name),
  };
}

function reply({ model }, { content, cutOff, refused, usage }) {
  const calls = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ name, input, ...rest }) => ({
      ...rest,
      type: 'function',
      function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
    }));
  const message = {
    role: 'assistant',
    content: textOf(content) || null,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const finish_reason = cutOff ? 'length' : refused ? 'content_filter' : calls.length > 0 ? 'tool_calls' : 'stop';
  return {
    id: 'chatcmpl-scripted',
    object: 'chat.completion',
    model,
    choices: [{ index: 0, message, finish_reason }],
    usage: {
      prompt_tokens: usage.input + usage.cached,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
    },
  };
}

const error = (message) => ({ error: { type: 'invalid_request_error', message } });

export const openAiWire = { fault, read, reply, error };
