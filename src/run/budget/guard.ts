import type { AgentReply } from '../../agent/answer.ts';
import { usageIn } from '../../cassette/usage-tracker.ts';
import type { MiddlewareFactory } from '../../engine/middleware.ts';
import type { ModelReply } from '../../model/model.ts';
import { addUsage, ROLES, type Role, type Usage, type UsageByRole } from '../../record/usage.ts';
import { conversationKey } from '../../store/result.ts';
import { Fault } from '../../util/fault.ts';
import { counted } from '../../util/text.ts';
import { moneyFor, type Pricing, priceOf, type Tariff } from './prices.ts';

export interface BudgetLimits {
  /** Model calls. An answer of an agent that reports no usage counts as one. */
  maxCalls?: number;
  /** In the currency of the project's prices. */
  maxCost?: number;
}

export interface Amount {
  calls: number;
  money: number;
}

/** By role: the most that one call, or one of the agent's answers, has cost. */
export type CallCosts = Partial<Record<Role, Amount>>;

export const NOTHING: Amount = { calls: 0, money: 0 };
export const ONE_CALL: Amount = { calls: 1, money: 0 };
const ROUNDING = 1e-9;

export function plus(a: Amount, b: Amount, times = 1): Amount {
  return { calls: a.calls + b.calls * times, money: a.money + b.money * times };
}

export function larger(a: Amount, b: Amount): Amount {
  return { calls: Math.max(a.calls, b.calls), money: Math.max(a.money, b.money) };
}

export function amountOf(usage: Usage, price: Tariff): Amount {
  return { calls: usage.calls, money: moneyFor(usage, price) ?? 0 };
}

/** Adds to a total that several processes share, and gives the new total. */
type SharedTotal = (amount: Amount) => Promise<Amount>;

/** Refuses each call that would pass a limit. A call is charged the highest cost so far, and corrected once answered. */
export class BudgetGuard {
  readonly limits: BudgetLimits;
  readonly callCosts: CallCosts = {};
  spent = NOTHING;
  /** Set once a limit has stopped something. */
  refusal: Fault | undefined;
  readonly #shared: SharedTotal | undefined;
  readonly #usage: UsageByRole = {};
  /** A role whose calls have turned out to have no price, or no count of tokens. */
  #unpriced: Role | undefined;

  constructor(limits: BudgetLimits, shared?: SharedTotal) {
    this.limits = limits;
    this.#shared = shared;
  }

  learn(costs: CallCosts): void {
    for (const role of ROLES)
      if (costs[role]) this.callCosts[role] = larger(this.callCosts[role] ?? NOTHING, costs[role]);
  }

  /** Gives the fault that halts a run, if this total would pass a limit. */
  refuse(total: Amount): Fault | undefined {
    const reason = this.limitPassedBy(total);
    if (reason)
      this.refusal ??= new Fault('infrastructure_error', reason, { halts: 'unavailable', errorCode: 'budget' });
    return reason ? this.refusal : undefined;
  }

  limitPassedBy({ calls, money }: Amount): string | undefined {
    const { maxCalls = Infinity, maxCost } = this.limits;
    if (calls > maxCalls)
      return `Going on would take more than the budget of ${counted(maxCalls, 'call')}, the agent's answers included.`;
    if (maxCost === undefined) return undefined;
    if (money > maxCost + ROUNDING) return `Going on would cost more than the budget of ${maxCost}.`;
    if (!this.#unpriced) return undefined;
    const advice =
      this.#unpriced === 'agent'
        ? 'Give system.model_name and its price, and have it report tokens'
        : 'Its server counts no tokens';
    return `What the ${this.#unpriced.replace('_', ' ')} costs is unknown, so --max-cost cannot be kept. ${advice}; or use --max-calls.`;
  }

  /** Charges and makes one model call. */
  async call(role: Role, price: Tariff, send: () => Promise<ModelReply>): Promise<ModelReply> {
    const charged = await this.charge(this.callCosts[role]);
    let usage: Usage | undefined;
    try {
      const reply = await send();
      usage = usageIn(reply);
      return reply;
    } finally {
      await this.#settle(role, price, charged, usage);
    }
  }

  /** Counts what is about to be spent, or throws if it would pass a limit. */
  async charge(amount = ONE_CALL): Promise<Amount> {
    const refusal = this.refuse(await this.#add(amount));
    if (!refusal) return amount;
    await this.#add(plus(NOTHING, amount, -1));
    throw refusal;
  }

  /** Charges a run's calls. It goes innermost, so that an answer that other middleware gives costs nothing. */
  middleware(pricing: Pricing, onTurn?: (conversation: string, turn: number) => void): MiddlewareFactory {
    return ({ scenario, replicate }) => {
      // What the agent's current answer has been charged, and the model calls that Sparring has made for it.
      let charged = NOTHING;
      let made: UsageByRole = {};
      const settleAnswer = (usage = made.agent): Promise<void> => {
        const settled = this.#settle('agent', priceOf(pricing, 'agent'), charged, usage);
        [charged, made] = [NOTHING, {}];
        return settled;
      };
      const answer = async (turn: number, send: () => AgentReply | Promise<AgentReply>): Promise<AgentReply> => {
        onTurn?.(conversationKey({ scenario: scenario.id, replicate }), turn);
        charged = await this.charge(this.callCosts.agent);
        let reply: AgentReply | undefined;
        try {
          reply = await send();
          return reply;
        } finally {
          await settleAnswer(reply?.usage);
        }
      };
      return {
        async agent(start, open) {
          const session = await open(start);
          if (session.greeting) await settleAnswer(session.greeting.usage);
          let turn = start.history.at(-1)?.turn ?? 0;
          return { ...session, send: (message) => answer(++turn, () => session.send(message)) };
        },
        model: async (call, next) => {
          if (call.role !== 'agent') return this.call(call.role, priceOf(pricing, call.role), () => next(call));
          if ((made.agent?.calls ?? 0) >= charged.calls) charged = plus(charged, await this.charge());
          const reply = await next(call);
          addUsage(made, 'agent', usageIn(reply));
          return reply;
        },
      };
    };
  }

  /** Without `usage`, the call failed or the agent reported none, so it counts as one call of no known cost. */
  async #settle(role: Role, price: Tariff, charged: Amount, usage?: Usage): Promise<void> {
    const amount = usage ? amountOf(usage, price) : ONE_CALL;
    if (usage) {
      if (usage.calls > 0) this.learn({ [role]: amount });
      addUsage(this.#usage, role, usage);
      if (moneyFor(this.#usage[role] ?? usage, price) === null) this.#unpriced = role;
    }
    // The reply is paid for and must be kept. If the shared total is gone, the next charge fails.
    await this.#add(plus(amount, charged, -1)).catch(() => undefined);
  }

  async #add(amount: Amount): Promise<Amount> {
    this.spent = plus(this.spent, amount);
    return this.#shared?.(amount) ?? this.spent;
  }
}
