import { LRUCache } from 'lru-cache';
import type { Provider } from '#libs/contracts';
import { ownSignal } from '../own-signal.js';
import { anthropicWire } from './anthropic.js';
import { contextNamedIn, fitted, replyTokens, truncationWarning } from './context.js';
import { type Model, ModelError, modelErrorOf, type ModelReply, type ModelRequest, type Wire } from './model.js';
import { openAiWire } from './openai.js';
import { costOf, priceOf } from './prices.js';

const wires = new LRUCache<string, Promise<Wire>>({ max: 32 });

/** Loads the provider's SDK on first use. */
export function wireFor(provider: Provider): Promise<Wire> {
  const { id, api, base_url, api_key, auth_token } = provider;
  const identity = JSON.stringify([id, api, base_url, api_key, auth_token]);
  if (!wires.has(identity)) wires.set(identity, api === 'anthropic' ? anthropicWire(provider) : openAiWire(provider));
  return wires.get(identity)!;
}

/** One model at one provider. It does not wait and retry: that is its caller's choice. */
export class ProviderModel implements Model {
  private contextTokens?: number;

  constructor(
    private readonly provider: Provider,
    private readonly model: string,
  ) {
    this.contextTokens = provider.context_tokens;
  }

  async ask(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    try {
      return await this.send(request, signal);
    } catch (thrown) {
      const error = modelErrorOf(this.provider.id, thrown);
      if (error.status !== 400) throw error;
      // Some models refuse a forced tool. It is still the only one on offer.
      if (request.choice === 'required') return this.ask({ ...request, choice: 'auto' }, signal);
      const context = contextNamedIn(error.message);
      if (context === undefined) throw error;
      // Where the prompt was already sized to that context, the estimate of its tokens was too low.
      const smaller = Math.min(context, (this.contextTokens ?? Infinity) * 0.75);
      if (smaller < context / 2)
        throw new ModelError(`${error.message} The model's context is too small for this agent.`);
      this.contextTokens = smaller;
      return this.ask(request, signal);
    }
  }

  private async send(whole: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const { provider, model, contextTokens } = this;
    const wire = await wireFor(provider);
    const request = contextTokens ? fitted(whole, contextTokens) : whole;
    const started = performance.now();
    const reply = await wire(model, request, replyTokens(contextTokens), ownSignal(signal));
    return {
      ...reply,
      provider: provider.id,
      model,
      cost_usd: costOf(priceOf(provider, model), reply.usage),
      duration_ms: Math.round(performance.now() - started),
      warning: provider.api === 'openai' ? truncationWarning(request, reply.usage) : undefined,
    };
  }
}
