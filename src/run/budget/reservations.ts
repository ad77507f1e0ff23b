import type { Job } from '../../engine/run-job.ts';
import { buildCriteria } from '../../judge/criteria.ts';
import { ROLES, type Role, type Usage } from '../../record/usage.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { buildScript, lastConstraintTurn } from '../../scenario/script.ts';
import { conversationKey, type Result } from '../../store/result.ts';
import { countToolQuestions } from '../../user/model-tools.ts';
import type { Admit } from '../options.ts';
import type { ResolvedRun } from '../resolve.ts';
import { isFreeForm } from '../scoring/user-review.ts';
import { type Amount, amountOf, type BudgetGuard, larger, ONE_CALL, plus } from './guard.ts';
import { type Pricing, priceOf } from './prices.ts';

/** Stands in for a role's call until one has been measured. */
export const ASSUMED_CALL: Usage = { calls: 1, input_tokens: 1000, output_tokens: 100 };
/** What a conversation costs is learnt from those before it, so each that ends admits only this many more. */
const RAMP = 4;

/** A conversation that is under way. */
interface Reservation {
  pricing: Pricing;
  scenario: Scenario;
  /** Its calls if it runs to the turn limit. */
  calls: CallTurns;
  turn: number;
}

/** One run's reservations. */
export interface RunReservations {
  admit: Admit;
  onTurn(conversation: string, turn: number): void;
  /** The conversation was set aside, or has ended with this result. */
  release(conversation: string, result?: Result): void;
  releaseAll(): void;
}

/** Admits a conversation only if it and all others under way could reach their turn limits, so that none is cut off. */
export class Reservations {
  readonly #guard: BudgetGuard;
  /** Of all the runs that share the budget. */
  readonly #all = new Set<Reservation>();
  readonly #waiting = new Set<() => void>();
  #finished = 0;
  #maxConversationCost = ONE_CALL;
  #userCallRate = 1;

  constructor(guard: BudgetGuard) {
    this.#guard = guard;
  }

  forRun(resolved: ResolvedRun): RunReservations {
    const own = new Map<string, Reservation>();
    const release = (conversation: string, result?: Result): void => {
      if (result) this.#learn(result, resolved.run);
      const reservation = own.get(conversation);
      if (reservation) this.#all.delete(reservation);
      if (reservation && result)
        this.#userCallRate = Math.max(this.#userCallRate, userCallRate(reservation.scenario, resolved, result));
      own.delete(conversation);
      for (const askAgain of this.#waiting) askAgain();
      this.#waiting.clear();
    };
    return {
      admit: (job, { askAgain }) => {
        const reservation = createReservation(job, resolved);
        const guard = this.#guard;
        const refusal =
          this.#all.size === 0 ? guard.refuse(plus(guard.spent, this.#maxConversationCost)) : guard.refusal;
        if (refusal) return { status: 'incomplete', reason: refusal.message };
        if (this.#all.size > 0 && !this.#hasRoomFor(reservation)) {
          this.#waiting.add(askAgain);
          return false;
        }
        this.#all.add(reservation);
        own.set(conversationKey({ scenario: job.scenario.id, replicate: job.replicate }), reservation);
        return true;
      },
      onTurn: (conversation, turn) => void Object.assign(own.get(conversation) ?? {}, { turn }),
      release,
      releaseAll() {
        for (const conversation of own.keys()) release(conversation);
      },
    };
  }

  #learn({ usage = {}, turns }: Result, pricing: Pricing): void {
    let cost = { calls: usage.agent ? 0 : turns, money: 0 };
    for (const role of ROLES) if (usage[role]) cost = plus(cost, amountOf(usage[role], priceOf(pricing, role)));
    this.#maxConversationCost = larger(this.#maxConversationCost, cost);
    if (turns > 0) this.#finished++;
  }

  #hasRoomFor(reservation: Reservation): boolean {
    if (this.#all.size > this.#finished * RAMP) return false;
    let total = this.#guard.spent;
    for (const { pricing, calls, turn } of [...this.#all, reservation]) {
      for (const role of ROLES) {
        const left = calls[role].filter((at) => at >= turn).length * (role === 'user' ? this.#userCallRate : 1);
        total = plus(total, this.#expectedCost(role, pricing), Math.ceil(left));
      }
    }
    return !this.#guard.limitPassedBy(total);
  }

  #expectedCost(role: Role, pricing: Pricing): Amount {
    return this.#guard.callCosts[role] ?? amountOf(ASSUMED_CALL, priceOf(pricing, role));
  }
}

function createReservation({ scenario, earlier }: Job, resolved: ResolvedRun): Reservation {
  const calls = callTurns(scenario, resolved);
  // A conversation that only lacks its verdict has no turns left but the last one's checks.
  return { pricing: resolved.run, scenario, calls, turn: earlier?.record ? calls.agent.length : 1 };
}

/** For each role, the turns at which it is called; the judge's calls all come at the last. */
export type CallTurns = Record<Role, number[]>;

/** The calls of a conversation of this length, by default its turn limit, if nothing is replayed and nothing has to be asked twice. */
export function callTurns(
  scenario: Scenario,
  { run, project, simulator }: ResolvedRun,
  maxLength = Infinity,
): CallTurns {
  const limit = scenario.max_turns ?? simulator.maxTurns;
  const inAllVisits = (scenario.visits ?? []).reduce((total, { max_turns = limit }) => total + max_turns, limit);
  const length = Math.min(maxLength, inAllVisits);
  const turns = Array.from({ length }, (_, index) => index + 1);
  if (run.cassette_mode === 'replay') return { agent: turns, user: [], goal_check: [], judge: [] };
  const script = buildScript(scenario);

  const criteria = buildCriteria(scenario, project.settings.rubrics ?? []);
  // A prose goal is the first visit's.
  const lastCheck = Math.min(length, limit);
  const firstCheck = scenario.hold_open ? lastCheck : Math.min(lastCheck, lastConstraintTurn(scenario));
  const unscripted = run.simulated_user?.model === undefined ? [] : turns.filter((turn) => !script.has(turn));
  const aboutTools = countToolQuestions(scenario, project.tools);
  return {
    agent: turns,
    user: unscripted.flatMap((turn) => Array<number>(turn > 1 ? 1 + aboutTools : 1).fill(turn)),
    goal_check:
      typeof scenario.goal === 'string' ? turns.filter((turn) => turn >= firstCheck && turn <= lastCheck) : [],
    judge: [
      criteria.some(({ eachTurn }) => !eachTurn),
      ...turns.map(() => criteria.some(({ eachTurn }) => eachTurn)),
      simulator.isModel && isFreeForm(scenario),
    ].flatMap((isAsked) => (isAsked ? length : [])),
  };
}

/**
 * How many calls the user's model made in a finished conversation, for each that was planned. Buttons cost calls that
 * no scenario shows, because only the agent's answers have them.
 */
export function userCallRate(scenario: Scenario, resolved: ResolvedRun, { usage, turns }: Result): number {
  const planned = callTurns(scenario, resolved, turns).user.length;
  return planned === 0 ? 1 : Math.max(1, (usage?.user?.calls ?? 0) / planned);
}
