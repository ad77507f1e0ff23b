import { type Document, problemAt } from '../../config/document.ts';
import type { Model, ModelReply } from '../../model/model.ts';
import { ROLES, type Role } from '../../record/usage.ts';
import type { Price } from '../../store/manifest.ts';
import { InputError } from '../../util/errors.ts';
import type { RunOptions } from '../options.ts';
import type { ResolvedRun } from '../resolve.ts';
import { type Amount, BudgetGuard, type BudgetLimits } from './guard.ts';
import type { Tariff } from './prices.ts';
import { modelOf } from './prices.ts';
import { callTurns, Reservations } from './reservations.ts';

/** Limits on what any number of runs spend together. A run that meets one stops as incomplete, and can be resumed. */
export class Budget {
  readonly guard: BudgetGuard;
  readonly reservations: Reservations;
  #unmeasuredCall: Promise<unknown> | undefined;

  constructor({ maxCalls, maxCost }: BudgetLimits) {
    for (const [name, limit = 0] of Object.entries({ maxCalls, maxCost })) {
      if (typeof limit !== 'number' || !(limit >= 0)) throw new InputError(`${name} must be a number, 0 or more.`);
    }
    this.guard = new BudgetGuard({ maxCalls, maxCost });
    this.reservations = new Reservations(this.guard);
  }

  get spent(): Amount {
    return this.guard.spent;
  }

  /** The same options, within this budget. */
  keep<Options extends RunOptions>(options: Options = {} as Options): Options {
    if (options.budget && options.budget !== this) throw new InputError(ONE_BUDGET);
    return { ...options, budget: this };
  }

  /** Makes a model call outside any conversation. Under a cost limit, calls go one at a time until a cost is known. */
  async call(role: Role, tariff: Tariff, send: () => Promise<ModelReply>): Promise<ModelReply> {
    const { guard } = this;
    while (this.#unmeasuredCall) await this.#unmeasuredCall;
    const reply = guard.call(role, tariff, send);
    const clear = (): void => (this.#unmeasuredCall = undefined);
    if (guard.limits.maxCost !== undefined && !guard.callCosts[role]) this.#unmeasuredCall = reply.then(clear, clear);
    return reply;
  }

  /** The same for every call of `model`, which is used for one kind of request. */
  wrapModel(model: Model, name: string, prices?: Record<string, Price>): Model {
    this.requirePrices([name], prices);
    return (request, signal) => this.call('user', { model: name, prices }, () => model(request, signal));
  }

  /** Refuses a cost limit, before any call, if one of these models has no price. */
  requirePrices(models: Iterable<string>, prices: Record<string, Price> = {}, document?: Document): void {
    if (this.guard.limits.maxCost === undefined) return;
    const unpriced = [...new Set(models)].filter((model) => !Object.hasOwn(prices, model));
    const problems = unpriced.map((model) => {
      const message = `--max-cost needs the price of ${model}, per million tokens. Add "${model}": { input: …, output: … }, or use --max-calls.`;
      return document ? problemAt(document, ['prices'], message) : { field: 'prices', message };
    });
    if (problems.length > 0) throw new InputError(problems);
  }

  /** The same, for the models that a run will call. */
  checkRun(resolved: ResolvedRun): void {
    if (this.guard.limits.maxCost === undefined) return;
    const { run, entries, project } = resolved;
    const called = ROLES.filter((role) =>
      entries.some(({ scenario }) => callTurns(scenario, resolved)[role].length > 0),
    );
    this.requirePrices(
      called.flatMap((role) => modelOf(run, role) ?? []),
      run.prices,
      project.document,
    );
    if (modelOf(run, 'agent') === undefined) {
      resolved.onWarning('The agent names no model (system.model_name), so --max-cost does not cover what it spends.');
    }
  }
}

const ONE_BUDGET = 'A run keeps one budget. Pass either a Budget, or maxCalls and maxCost.';

/** Turns `maxCalls` and `maxCost` into a budget, so that all the runs that these options serve share the limits. */
export function withinLimits<Options extends Pick<RunOptions, 'budget' | keyof BudgetLimits>>(
  options: Options,
): Options {
  if (options.maxCalls === undefined && options.maxCost === undefined) return options;
  if (options.budget) throw new InputError(ONE_BUDGET);
  return { ...options, maxCalls: undefined, maxCost: undefined, budget: new Budget(options) };
}
