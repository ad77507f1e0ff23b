import { ROLES, type Role } from '../../record/usage.ts';
import type { Result } from '../../store/result.ts';
import { onAbort } from '../../util/async.ts';
import { Fault } from '../../util/fault.ts';
import { counted } from '../../util/text.ts';
import type { CallTurns } from './calls.ts';
import { type Amount, larger, NOTHING, plus, Spend } from './spend.ts';

export interface BudgetLimits {
  /** Model calls. An answer of an agent that reports no usage counts as one. */
  maxCalls?: number;
  /** In the currency of the project's prices. */
  maxCost?: number;
}

/** A conversation that is under way, or waits to be. */
export interface Reservation {
  /** Its calls if it runs to the turn limit. */
  calls: CallTurns;
  turn: number;
  /** Whose calls it is waiting for. */
  awaited: Role[];
}

/** What a conversation costs is learnt from those before it, so each that ends lets only this many more in. */
const RAMP = 4;
const ROUNDING = 1e-9;

/**
 * Keeps spending within limits in two ways. A conversation starts only when there is room for it and all others under
 * way to reach their turn limits, so that none need be cut off. And no call starts that would pass a limit.
 */
export class BudgetGuard {
  readonly spend = new Spend();
  readonly #limits: BudgetLimits;
  readonly #reservations = new Map<string, Reservation>();
  /** In order of arrival. Each tries to make its reservation, and returns whether it is done waiting. */
  readonly #queue = new Set<() => boolean>();
  #finished = 0;
  #maxConversationCost = NOTHING;
  #refusal: Fault | undefined;

  constructor(limits: BudgetLimits) {
    this.#limits = limits;
  }

  /** How many conversations like this the limits could hold at once. */
  roomFor(reservation: Reservation): number {
    const { maxCalls = Infinity, maxCost = Infinity } = this.#limits;
    const { calls, money } = this.#withRest(NOTHING, reservation);
    return Math.max(1, Math.floor(Math.min(maxCalls / calls, maxCost / money)));
  }

  admit(key: string, reservation: Reservation, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const enter = (): boolean => {
        // A conversation that starts again has its reservation already.
        if (!this.#reservations.has(key) && !this.#hasRoomFor(reservation) && !this.#refusal) return false;
        this.#reservations.set(key, reservation);
        ignoreAbort();
        if (this.#refusal) reject(this.#refusal);
        else resolve();
        return true;
      };
      const ignoreAbort = onAbort(signal, () => {
        this.#queue.delete(enter);
        reject(signal.reason);
      });
      if ((this.#queue.size > 0 && !this.#reservations.has(key)) || !enter()) this.#queue.add(enter);
    });
  }

  leave(key: string, result: Result): void {
    if (this.#reservations.delete(key) && result.turns > 0) this.#finished++;
    this.#maxConversationCost = larger(this.#maxConversationCost, this.spend.measure(result));
    this.release(key);
  }

  /** Frees a conversation's reservation for those that wait. */
  release(key: string): void {
    this.#reservations.delete(key);
    for (const enter of this.#queue) {
      if (!enter()) break;
      this.#queue.delete(enter);
    }
  }

  /** Counts a call that is about to start, or throws the fault that halts the run. */
  charge(role: Role): void {
    let committed = plus(this.spend.spent, this.spend.maxCost(role));
    for (const { awaited } of this.#reservations.values()) {
      for (const other of awaited)
        committed = plus(plus(committed, this.spend.maxCost(other)), { calls: -1, money: 0 });
    }
    const refusal = this.#refuse(committed);
    if (refusal) throw refusal;
    this.spend.start();
  }

  #hasRoomFor(reservation: Reservation): boolean {
    if (this.#reservations.size === 0) return !this.#refuse(plus(this.spend.spent, this.#maxConversationCost));
    if (this.#reservations.size > this.#finished * RAMP) return false;
    const reservations = [...this.#reservations.values(), reservation];
    return !this.#limitPassedBy(reservations.reduce((total, other) => this.#withRest(total, other), this.spend.spent));
  }

  #withRest(amount: Amount, { calls, turn }: Reservation): Amount {
    const left = (role: Role): number => calls[role].filter((at) => at >= turn).length;
    return ROLES.reduce((total, role) => plus(total, this.spend.expected(role), left(role)), amount);
  }

  #refuse(amount: Amount): Fault | undefined {
    const reason = this.#limitPassedBy(amount);
    if (!reason) return undefined;
    this.#refusal ??= new Fault('infrastructure_error', reason, { halts: 'unavailable', errorCode: 'budget' });
    return this.#refusal;
  }

  #limitPassedBy({ calls, money }: Amount): string | undefined {
    const { maxCalls = Infinity, maxCost } = this.#limits;
    const { unpriced } = this.spend;
    if (calls > maxCalls)
      return `Going on would take more than the budget of ${counted(maxCalls, 'call')}, the agent's answers included.`;
    if (maxCost === undefined) return undefined;
    if (money > maxCost + ROUNDING) return `Going on would cost more than the budget of ${maxCost}.`;
    if (!unpriced) return undefined;
    const advice =
      unpriced === 'agent'
        ? 'Give system.model_name and its price, and have it report tokens'
        : 'Its server counts no tokens';
    return `What the ${unpriced.replace('_', ' ')} costs is unknown, so --max-cost cannot be kept. ${advice}; or use --max-calls.`;
  }
}
