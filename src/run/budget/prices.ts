import { addTo, type Role, type Usage } from '../../record/usage.ts';
import { sum } from '../../stats/descriptive.ts';
import type { Price, RunManifest } from '../../store/manifest.ts';

/** What says which model plays each role, and what it costs. */
export type Pricing = Pick<RunManifest, 'system' | 'simulated_user' | 'goal_check' | 'judge' | 'prices'>;

export function modelOf({ system, simulated_user, goal_check, judge }: Pricing, role: Role): string | undefined {
  return { agent: system, user: simulated_user, goal_check, judge }[role]?.model;
}

/** What a role's calls cost: by the model that each names, or else by the role's own. */
export interface Tariff {
  model?: string;
  prices?: Record<string, Price>;
}

export function priceOf(pricing: Pricing, role: Role): Tariff {
  return { model: modelOf(pricing, role), prices: pricing.prices };
}

/** Null when a price or a count of tokens is unknown. */
export function moneyFor(usage: Usage, { model, prices = {} }: Tariff): number | null {
  const find = (name = ''): Price | undefined => (Object.hasOwn(prices, name) ? prices[name] : undefined);
  const rest = { ...usage, by_model: undefined, by_named_model: undefined };
  const named = Object.entries(usage.by_named_model ?? {}).filter(([name]) => find(name));
  const amounts = [...Object.entries(usage.by_model ?? {}), ...named].map(([name, own]) => {
    addTo(rest, own, -1);
    return moneyAt(own, find(name));
  });
  amounts.push(moneyAt(rest, find(model)));
  return amounts.includes(null) ? null : sum(amounts, Number);
}

/** Calls with no tokens come from a server that does not count them, so they are not known to be free. */
function moneyAt(usage: Usage, price: Price | undefined): number | null {
  const { calls, input_tokens, output_tokens, cached_input_tokens: read = 0, cache_write_tokens: written = 0 } = usage;
  if (calls === 0 || (price?.input === 0 && price.output === 0)) return 0;
  if (!price || usage.uncounted_calls || input_tokens + output_tokens === 0) return null;
  const { input, output, cached_input = input, cache_write = input } = price;
  const fresh = Math.max(0, input_tokens - read - written);
  return (fresh * input + read * cached_input + written * cache_write + output_tokens * output) / 1e6;
}
