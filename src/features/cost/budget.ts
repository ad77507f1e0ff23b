import type { Recorder, WithUsage } from '../../cassette/recorder.ts';
import { problemAt } from '../../config/document.ts';
import { ROLES, type Role } from '../../record/usage.ts';
import type { RunOptions } from '../../run/options.ts';
import type { RunPlan } from '../../run/plan.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { conversationKey } from '../../store/result.ts';
import type { Simulator } from '../../user/simulator.ts';
import { InputError } from '../../util/errors.ts';
import { BudgetGuard, type BudgetLimits, type Reservation } from './budget-guard.ts';
import { callTurns, maxTurnsOf } from './calls.ts';
import { modelOf, priceOf } from './cost.ts';
import { intercept } from './intercept.ts';
import type { Amount } from './spend.ts';

/** Limits on what any number of runs spend together. A run that meets one stops as incomplete, and can be resumed. */
export class Budget {
  readonly #limits: BudgetLimits;
  readonly #budgetGuard: BudgetGuard;
  readonly #metered = new WeakSet<Recorder>();

  constructor(limits: BudgetLimits) {
    for (const name of ['maxCalls', 'maxCost'] as const) {
      const limit = limits[name] ?? 0;
      if (typeof limit !== 'number' || !(limit >= 0)) throw new InputError(`${name} must be a number, 0 or more.`);
    }
    this.#limits = limits;
    this.#budgetGuard = new BudgetGuard(limits);
  }

  get spent(): Amount {
    return this.#budgetGuard.spend.spent;
  }

  /** The same options, within this budget. */
  keep(options: RunOptions = {}): RunOptions {
    const budgetGuard = this.#budgetGuard;
    return {
      ...options,
      adjust: (plan) => this.#guard(options.adjust?.(plan) ?? plan),
      onEvent(event, scenario) {
        // A greeting comes before the user's first turn, where answers are charged.
        if (event.type === 'agent' && event.turn === 0) budgetGuard.spend.start();
        options.onEvent?.(event, scenario);
      },
      onUsage(role, usage) {
        budgetGuard.spend.settle(role, usage);
        options.onUsage?.(role, usage);
      },
      onRestart(conversation) {
        budgetGuard.release(conversationKey(conversation));
        options.onRestart?.(conversation);
      },
      onResult(result, progress, record) {
        budgetGuard.leave(conversationKey(result), result);
        options.onResult?.(result, progress, record);
      },
    };
  }

  #guard(plan: RunPlan): RunPlan {
    const { simulator, scorer, entries } = plan;
    if (this.#limits.maxCost !== undefined) requirePrices(plan);
    this.#budgetGuard.spend.pricing = plan.run;
    const room = entries[0] ? this.#budgetGuard.roomFor(reservationFor(entries[0].scenario, plan)) : 1;
    return {
      ...plan,
      concurrency: Math.min(plan.concurrency, room),
      simulator: { ...simulator, userFor: this.#userFor(plan) },
      scorer: {
        ...scorer,
        score: (scoring) => {
          // A resumed conversation that lacks only its verdict has met no user.
          this.#withUsage(scoring.recorder, []);
          return scorer.score(scoring);
        },
      },
    };
  }

  /** Conversations wait in the user's turn, where the agent's clock is not running. */
  #userFor(plan: RunPlan): Simulator['userFor'] {
    return (conversation) => {
      const { scenario, replicate, recorder, signal } = conversation;
      const user = plan.simulator.userFor(conversation);
      const reservation = reservationFor(scenario, plan);
      this.#withUsage(recorder, reservation.awaited);
      return async (view) => {
        if (view.turn === 1)
          await this.#budgetGuard.admit(conversationKey({ scenario: scenario.id, replicate }), reservation, signal);
        reservation.turn = view.turn;
        reservation.awaited.length = 0;
        const turn = await user(view);
        if (turn.text === '') return turn;
        this.#budgetGuard.charge('agent');
        reservation.awaited.push('agent');
        return turn;
      };
    };
  }

  /** Only a call that misses the cassette reaches the meter. */
  #withUsage(recorder: Recorder, awaited: Role[]): void {
    if (this.#metered.has(recorder)) return;
    this.#metered.add(recorder);
    const charging =
      (withUsage: WithUsage, role: Role): WithUsage =>
      (model) =>
        withUsage(async (request, signal) => {
          // The agent has answered by the time that anyone else is asked.
          if (awaited[0] === 'agent') awaited.shift();
          this.#budgetGuard.charge(role);
          awaited.push(role);
          return model(request, signal).finally(() => awaited.pop());
        });
    intercept(recorder, (next) => (call, live) => {
      const { kind } = call;
      return next(call, kind === 'tools' ? live : (withUsage) => live(charging(withUsage, kind)));
    });
  }
}

/** Options with `maxCalls` or `maxCost` become options that keep those limits, over all the runs that they serve. */
export function withinLimits<Options extends RunOptions & BudgetLimits>(given: Options): Options {
  const { maxCalls, maxCost, ...options } = given;
  if (maxCalls === undefined && maxCost === undefined) return given;
  return new Budget({ maxCalls, maxCost }).keep(options) as Options;
}

function reservationFor(scenario: Scenario, plan: RunPlan): Reservation {
  return { calls: callTurns(scenario, plan, maxTurnsOf(scenario, plan)), turn: 1, awaited: [] };
}

function requirePrices(plan: RunPlan): void {
  const { run, entries, project } = plan;
  const isCalled = (role: Role): boolean =>
    entries.some(({ scenario }) => reservationFor(scenario, plan).calls[role].length > 0);
  const unpriced = new Set(
    ROLES.flatMap((role) => (!priceOf(run, role) && isCalled(role) && modelOf(run, role)) || []),
  );
  const problems = [...unpriced].map((model) =>
    problemAt(
      project.document,
      ['prices'],
      `--max-cost needs the price of ${model}, per million tokens. Add "${model}": { input: …, output: … }, or use --max-calls.`,
    ),
  );
  if (problems.length > 0) throw new InputError(problems);
  if (modelOf(run, 'agent') === undefined) {
    plan.onWarning('The agent names no model (system.model_name), so --max-cost does not cover what it spends.');
  }
}
