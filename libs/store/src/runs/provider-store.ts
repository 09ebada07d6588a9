import { Injectable } from '@nestjs/common';
import { type Provider, type ProviderInput, Problem } from '#libs/contracts';
import { Vault } from '../access/index.js';

const KIND = 'provider';
const VENDORS = ['anthropic', 'openai'];
const DEFAULT_CLAUDE = 'claude-sonnet-4-6';
const DEFAULT_GPT = 'gpt-4.1';

type Configured = Omit<Provider, 'model'> & Pick<ProviderInput, 'model'>;

/** The settings that configure providers from the environment. */
export interface ProviderSettings {
  anthropic_api_key?: string;
  anthropic_auth_token?: string;
  anthropic_base_url?: string;
  openai_api_key?: string;
  openai_base_url?: string;
  model_provider?: string;
  model?: string;
  agent_model?: string;
}

/** Model providers: those of the environment, and those stored encrypted, which win. */
@Injectable()
export class ProviderStore {
  constructor(private readonly vault: Vault) {}

  /** At most one has `default` set, and `model` is the one that an agent gets when it names none. */
  async list(settings: ProviderSettings): Promise<Provider[]> {
    const stored = await this.vault.list<ProviderInput>(KIND);
    const all = new Map(fromEnvironment(settings).map((provider) => [provider.id, provider]));
    for (const { name: id, value } of stored) {
      all.set(id, { ...value, id, api: value.api ?? (id === 'anthropic' ? id : 'openai'), origin: 'stored' });
    }
    const chosen = stored.find(({ value }) => value.default)?.name ?? settings.model_provider;
    const defaultId = chosen ?? (all.has('anthropic') ? 'anthropic' : [...all.keys()][0]);
    return [...all.values()].map((provider) => {
      const isDefault = provider.id === defaultId;
      const model = provider.model ?? (isDefault ? (settings.model ?? settings.agent_model) : undefined);
      return { ...provider, default: isDefault, model: model ?? vendorModel(provider) };
    });
  }

  /** The provider of this id, or with an empty id the default one. */
  async find(settings: ProviderSettings, id: string): Promise<Provider | undefined> {
    return (await this.list(settings)).find((provider) => (id ? provider.id === id : provider.default));
  }

  async put(id: string, input: ProviderInput): Promise<void> {
    const stored = await this.vault.list<ProviderInput>(KIND);
    const before = stored.find(({ name }) => name === id)?.value;
    // A stored key goes only to the endpoint that it was given for.
    const api_key = input.api_key || (before?.base_url === input.base_url ? before?.api_key : undefined);
    if (!input.base_url && !(api_key && VENDORS.includes(input.api ?? id))) {
      throw new Problem(400, VENDORS.includes(id) ? 'Give an api_key or a base_url.' : 'Give a base_url.');
    }
    await this.vault.put(KIND, id, { ...input, api_key });
    for (const { name, value } of stored) {
      if (input.default && value.default && name !== id) await this.vault.put(KIND, name, { ...value, default: false });
    }
  }

  remove(id: string): Promise<boolean> {
    return this.vault.remove(KIND, id);
  }
}

function fromEnvironment(settings: ProviderSettings): Configured[] {
  const { anthropic_api_key, anthropic_auth_token, anthropic_base_url, openai_api_key, openai_base_url } = settings;
  const endpoints = [
    { api: 'anthropic', api_key: anthropic_api_key, auth_token: anthropic_auth_token, base_url: anthropic_base_url },
    { api: 'openai', api_key: openai_api_key, auth_token: undefined, base_url: openai_base_url },
  ] as const;
  return endpoints
    .filter(({ api_key, auth_token, base_url }) => api_key ?? auth_token ?? base_url)
    .map((endpoint) => ({ ...endpoint, id: endpoint.api, origin: 'environment', prices: {}, default: false }));
}

/** A server that holds one model, such as llama.cpp, answers to any name. */
function vendorModel({ api, base_url }: Configured): string {
  if (api === 'anthropic') return DEFAULT_CLAUDE;
  return !base_url || new URL(base_url).hostname === 'api.openai.com' ? DEFAULT_GPT : 'default';
}
