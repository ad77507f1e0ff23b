import { problemAt } from '../../config/document.ts';
import type { MiddlewareFactory } from '../../engine/middleware.ts';
import { ROLES, type Role } from '../../record/usage.ts';
import type { RunOptions } from '../../run/options.ts';
import type { RunPlan } from '../../run/plan.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { conversationKey } from '../../store/result.ts';
import { InputError } from '../../util/errors.ts';
import { BudgetGuard, type BudgetLimits, type Reservation } from './budget-guard.ts';
import { callTurns, maxTurnsOf } from './calls.ts';
import { modelOf, priceOf } from './cost.ts';
import type { Amount } from './spend.ts';

/** Limits on what any number of runs spend together. A run that meets one stops as incomplete, and can be resumed. */
export class Budget {
  readonly #limits: BudgetLimits;
  readonly #budgetGuard: BudgetGuard;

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
    if (this.#limits.maxCost !== undefined) requirePrices(plan);
    this.#budgetGuard.spend.pricing = plan.run;
    const [first] = plan.entries;
    const room = first ? this.#budgetGuard.roomFor(reservationFor(first.scenario, plan)) : 1;
    return {
      ...plan,
      concurrency: Math.min(plan.concurrency, room),
      middleware: [metering(this.#budgetGuard, plan), ...plan.middleware],
    };
  }
}

/** Charges each call before it starts. The agent's answers are charged in the user's turn, outside the agent's clock. */
function metering(budgetGuard: BudgetGuard, plan: RunPlan): MiddlewareFactory {
  return ({ scenario, replicate, signal }) => {
    const reservation = reservationFor(scenario, plan);
    const { awaited } = reservation;
    return {
      async user(view, next) {
        const key = conversationKey({ scenario: scenario.id, replicate });
        if (view.turn === 1) await budgetGuard.admit(key, reservation, signal);
        reservation.turn = view.turn;
        awaited.length = 0;
        const action = await next(view);
        if (action.type === 'leave') return action;
        budgetGuard.charge('agent');
        awaited.push('agent');
        return action;
      },
      model(call, next) {
        if (call.role === 'agent') return next(call);
        // The agent has answered by the time that anyone else is asked.
        if (awaited[0] === 'agent') awaited.shift();
        budgetGuard.charge(call.role);
        awaited.push(call.role);
        return next(call).finally(() => awaited.pop());
      },
    };
  };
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
