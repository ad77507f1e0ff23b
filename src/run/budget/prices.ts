import type { Role, Usage } from '../../record/usage.ts';
import type { Price, RunManifest } from '../../store/manifest.ts';

/** What says which model plays each role, and what it costs. */
export type Pricing = Pick<RunManifest, 'system' | 'simulated_user' | 'goal_check' | 'judge' | 'prices'>;

export function modelOf({ system, simulated_user, goal_check, judge }: Pricing, role: Role): string | undefined {
  return { agent: system, user: simulated_user, goal_check, judge }[role]?.model;
}

export function priceOf(pricing: Pricing, role: Role): Price | undefined {
  const { prices = {} } = pricing;
  const model = modelOf(pricing, role);
  return model !== undefined && Object.hasOwn(prices, model) ? prices[model] : undefined;
}

/** Calls with no tokens come from a server that does not count them, so they are not known to be free. */
export function moneyFor({ calls, input_tokens, output_tokens }: Usage, price: Price | undefined): number | null {
  if (calls === 0 || (price?.input === 0 && price.output === 0)) return 0;
  if (!price || input_tokens + output_tokens === 0) return null;
  return (input_tokens * price.input + output_tokens * price.output) / 1e6;
}
