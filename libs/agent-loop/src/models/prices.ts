import type { Price, Provider, TokenUsage } from '#libs/contracts';

const claude = (input: number, output: number, cache_read: number): Price => ({
  input,
  output,
  cache_read,
  cache_write: input * 1.25,
});

/** List prices in US dollars for a million tokens, from the vendors' pricing pages. */
const LIST_PRICES: [model: RegExp, price: Price][] = [
  [/^claude-fable-5-1$/, claude(10, 50, 0.25)],
  [/^claude-fable-5$/, claude(10, 50, 1)],
  [/^claude-opus-5-5$/, claude(4, 20, 0.2)],
  [/^claude-opus-(5|4-[5-8])$/, claude(5, 25, 0.5)],
  [/^claude-sonnet-5-5$/, claude(2, 10, 0.1)],
  [/^claude-sonnet-5$/, claude(2, 10, 0.2)],
  [/^claude-sonnet-4(-[56])?$/, claude(3, 15, 0.3)],
  [/^claude-haiku-4-5$/, claude(1, 5, 0.1)],
  [/^gpt-5$/, { input: 1.25, output: 10, cache_read: 0.125 }],
  [/^gpt-5-mini$/, { input: 0.25, output: 2, cache_read: 0.025 }],
  [/^gpt-4\.1$/, { input: 2, output: 8, cache_read: 0.5 }],
  [/^gpt-4\.1-mini$/, { input: 0.4, output: 1.6, cache_read: 0.1 }],
  [/^gpt-4o$/, { input: 2.5, output: 10, cache_read: 1.25 }],
  [/^gpt-4o-mini$/, { input: 0.15, output: 0.6, cache_read: 0.075 }],
];

export function priceOf({ prices }: Pick<Provider, 'prices'>, model: string): Price | undefined {
  if (Object.hasOwn(prices, model)) return prices[model];
  const undated = model.replace(/-\d{4}-?\d\d-?\d\d$/, '');
  return LIST_PRICES.find(([name]) => name.test(undated))?.[1];
}

/** Null where the price is unknown: never a guess, and never zero. */
export function costOf(price: Price | undefined, usage: TokenUsage): number | null {
  if (!price) return null;
  const { input, output, cache_read = input, cache_write = input } = price;
  const cached = usage.cache_read_input_tokens * cache_read + usage.cache_creation_input_tokens * cache_write;
  return (usage.input_tokens * input + usage.output_tokens * output + cached) / 1e6;
}
