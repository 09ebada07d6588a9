import { cutText, describeError, oneLine, type StepOf } from '#libs/contracts';
import type { ToolSpec } from '../tools/tool.js';
import type { Transcript } from './transcript.js';

export interface ModelRequest extends Transcript {
  tools: readonly ToolSpec[];
  /** `required` goes with a single tool. */
  choice: 'auto' | 'required' | 'none';
}

export type ModelReply = Omit<StepOf<'reply'>, 'kind' | 'asked'>;

export interface Model {
  /** Throws a `ModelError` when the provider fails. */
  ask(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
}

export type WireReply = Pick<ModelReply, 'text' | 'calls' | 'stop' | 'usage' | 'native'>;

/** One attempt in one provider's format. It throws what the SDK throws. */
export type Wire = (model: string, request: ModelRequest, maxTokens: number, signal: AbortSignal) => Promise<WireReply>;

export class ModelError extends Error {
  constructor(
    message: string,
    /** Whether the same request may succeed later. */
    readonly transient: boolean = false,
    readonly status?: number,
    readonly retryAfter?: string | null,
  ) {
    super(message);
  }
}

/** A router answers so when its upstream fails, and so does a web page at a mistyped address. */
export function noMessage(provider: string): ModelError {
  return new ModelError(`The model provider ${provider} answered without a message. Is its base URL right?`, true);
}

/** The shape that the errors of both SDKs share. */
interface SdkError {
  status?: number;
  code?: string;
  headers?: Headers;
  error?: { message?: string; error?: { message?: string } };
}

export function modelErrorOf(provider: string, thrown: unknown): ModelError {
  if (thrown instanceof ModelError) return thrown;
  const { status, code, headers, error } = Object(thrown) as SdkError;
  const detail = cutText(oneLine(error?.error?.message ?? error?.message ?? describeError(thrown)), 2000);
  if (status === undefined) return new ModelError(`The model provider ${provider} did not answer: ${detail}`, true);
  const busy = [408, 409, 429].includes(status) || status >= 500;
  const hopeless = code === 'insufficient_quota' || headers?.get('x-should-retry') === 'false';
  const message = `The model provider ${provider} answered ${status}: ${detail}`;
  return new ModelError(message, busy && !hopeless, status, headers?.get('retry-after'));
}
