import { addUsage, noUsage, ROLES, type Role, type UsageByRole } from '../../record/usage.ts';
import { modelOf, moneyFor, type Pricing, priceOf } from '../../run/budget/prices.ts';
import { quantiles, sum } from '../../stats/descriptive.ts';
import type { Result } from '../../store/result.ts';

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
