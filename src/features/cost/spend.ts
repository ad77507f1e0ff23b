import { addUsage, ROLES, type Role, type Usage, type UsageByRole } from '../../record/usage.ts';
import type { Result } from '../../store/result.ts';
import { moneyFor, type Pricing, priceOf } from './cost.ts';

export interface Amount {
  calls: number;
  money: number;
}

/** Stands in for a role's call until one has been measured. */
export const ASSUMED_CALL: Usage = { calls: 1, input_tokens: 1000, output_tokens: 100 };

export function plus(a: Amount, b: Amount, times = 1): Amount {
  return { calls: a.calls + b.calls * times, money: a.money + b.money * times };
}

export function larger(a: Amount, b: Amount): Amount {
  return { calls: Math.max(a.calls, b.calls), money: Math.max(a.money, b.money) };
}

export const NOTHING: Amount = { calls: 0, money: 0 };

/** What has been spent. A call counts when it starts, and its money when it has been answered. */
export class Spend {
  spent = NOTHING;
  /** A role whose calls have turned out to have no price, or no count of tokens. */
  unpriced: Role | undefined;
  pricing: Pricing | undefined;
  readonly #usage: UsageByRole = {};
  readonly #maxCost: Partial<Record<Role, Amount>> = {};

  start(): void {
    this.spent = plus(this.spent, { calls: 1, money: 0 });
  }

  settle(role: Role, usage: Usage): void {
    const amount = this.#amountOf(role, usage);
    this.spent = plus(this.spent, { ...amount, calls: amount.calls - 1 });
    if (usage.calls > 0) this.#maxCost[role] = larger(this.#maxCost[role] ?? NOTHING, amount);
    addUsage(this.#usage, role, usage);
    if (moneyFor(this.#usage[role] ?? usage, this.pricing && priceOf(this.pricing, role)) === null)
      this.unpriced = role;
  }

  /** The most that one of the role's calls, or one of the agent's answers, has cost. */
  maxCost(role: Role): Amount {
    return this.#maxCost[role] ?? { calls: 1, money: 0 };
  }

  /** The same, or a guess while there has been none. */
  expected(role: Role): Amount {
    return this.#maxCost[role] ?? this.#amountOf(role, ASSUMED_CALL);
  }

  measure({ usage = {}, turns }: Result): Amount {
    const unreported = { calls: usage.agent ? 0 : turns, money: 0 };
    return ROLES.reduce(
      (total, role) => (usage[role] ? plus(total, this.#amountOf(role, usage[role])) : total),
      unreported,
    );
  }

  #amountOf(role: Role, usage: Usage): Amount {
    return { calls: usage.calls, money: moneyFor(usage, this.pricing && priceOf(this.pricing, role)) ?? 0 };
  }
}
