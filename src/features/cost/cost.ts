import { addUsage, noUsage, ROLES, type Role, type Usage, type UsageByRole } from '../../record/usage.ts';
import { quantiles, sum } from '../../stats/descriptive.ts';
import type { Price, RunManifest } from '../../store/manifest.ts';
import type { Result } from '../../store/result.ts';

/** What says which model plays each role, and what it costs. */
export type Pricing = Pick<RunManifest, 'system' | 'simulated_user' | 'goal_check' | 'judge' | 'prices'>;

export interface Spending {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** In the currency of the project's prices. Null when a price or a count of tokens is unknown. */
  money: number | null;
}

export interface RoleCost extends Spending {
  role: Role;
  model?: string;
}

export interface Cost {
  /** The roles that made a call. An agent counts only if it reports its usage. */
  roles: RoleCost[];
  total: Spending;
  /** What the cassette hits would have cost. */
  saved: Spending;
  /** Of the agent's answers, in milliseconds. */
  latency?: { answers: number; medianMs: number; p95Ms: number; maxMs: number };
}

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

export function totalUsage(results: readonly Result[], which: 'usage' | 'saved' = 'usage'): UsageByRole {
  const total: UsageByRole = {};
  for (const result of results) {
    for (const role of ROLES) {
      const usage = result[which]?.[role];
      if (usage) addUsage(total, role, usage);
    }
  }
  return total;
}

function roleCosts(usage: UsageByRole, pricing: Pricing): RoleCost[] {
  return ROLES.filter((role) => usage[role]?.calls).map((role) => {
    const used = usage[role] ?? noUsage();
    return {
      role,
      model: modelOf(pricing, role),
      calls: used.calls,
      inputTokens: used.input_tokens,
      outputTokens: used.output_tokens,
      money: moneyFor(used, priceOf(pricing, role)),
    };
  });
}

function totalOf(parts: readonly Spending[]): Spending {
  return {
    calls: sum(parts, ({ calls }) => calls),
    inputTokens: sum(parts, ({ inputTokens }) => inputTokens),
    outputTokens: sum(parts, ({ outputTokens }) => outputTokens),
    money: parts.some(({ money }) => money === null) ? null : sum(parts, ({ money }) => money ?? 0),
  };
}

export function computeCost(results: readonly Result[], pricing: Pricing): Cost {
  const roles = roleCosts(totalUsage(results), pricing);
  const times: number[] = [];
  for (const { agent_ms = [] } of results) for (const ms of agent_ms) times.push(ms);
  const [medianMs = 0, p95Ms = 0, maxMs = 0] = quantiles(times, [0.5, 0.95, 1]).map(Math.round);
  return {
    roles,
    total: totalOf(roles),
    saved: totalOf(roleCosts(totalUsage(results, 'saved'), pricing)),
    latency: times.length > 0 ? { answers: times.length, medianMs, p95Ms, maxMs } : undefined,
  };
}
