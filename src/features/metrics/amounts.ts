import { moneyFor, type Tariff } from '../../run/budget/prices.ts';
import { sum } from '../../stats/descriptive.ts';
import type { MeanTerm, Paired } from '../../stats/means.ts';
import type { Baseline } from '../../store/baseline.ts';
import { type Measurement, type Measurements, measurementsOf } from '../../store/measurements.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';

/** Why a figure is missing, for some conversations or for all. */
export interface Gap {
  because: 'not_recorded' | 'no_usage' | 'no_price' | 'replayed' | 'not_timed';
  /** A clause. */
  reason: string;
  nextStep: string;
}

/** One side's figures, by scenario. */
export interface Reading<Value> {
  values: Map<string, Value>;
  /** The conversations whose cost is unknown, or the answers that were replayed. */
  missing: number;
  gap?: Gap;
}

/** The times of one scenario's answers, over all of its replicates. */
export interface Times {
  ms: number[];
  /** The same, less any time for which other conversations may have kept the process busy. */
  leastMs: number[];
  isCrowded: boolean;
  conversations: number;
  /** These are the last of `ms`, where they stand at the time limit. */
  timedOut: number;
}

/** A run or a baseline. */
interface Source extends Pick<Baseline, 'measurements'> {
  name: string;
  run?: StoredRun;
  /** A scenario that was renamed is stored under its `formerId`. */
  scenarios?: ReadonlyMap<string, { formerId?: string }>;
}

export function storedMeasurements({ name, run, measurements }: Source): Measurements | Gap {
  const stored = run ? measurementsOf(run) : (measurements ?? `${name} has no measurements beside it`);
  if (typeof stored !== 'string') return stored;
  return {
    because: 'not_recorded',
    reason: stored,
    nextStep: `Save the baseline again: sparring run --save-baseline ${name}`,
  };
}

/**
 * Each scenario's mean cost as `total`, with its pass rate as `count`. A scenario with a conversation of unknown cost is
 * left out. All sides are priced alike, by the last one that has a price, so that an edited price is no change of cost.
 */
export function readCosts(sides: readonly Source[], ids: readonly string[]): Reading<MeanTerm>[] {
  const stored = sides.map(storedMeasurements);
  const prices: Tariff['prices'] = Object.assign({}, ...stored.map((one) => ('because' in one ? {} : one.prices)));
  return sides.map((side) => {
    const measurements = storedMeasurements(side);
    if ('because' in measurements) return { values: new Map(), missing: 0, gap: measurements };
    const tariff = { model: measurements.model, prices };
    const conversationsOf = indexConversations(side, measurements);
    const reading: Reading<MeanTerm> = { values: new Map(), missing: 0 };
    for (const id of ids) {
      const answered = conversationsOf(id).filter(({ unanswered }) => !unanswered);
      const costs = answered.map(({ usage, answers_without_usage }) =>
        usage && !answers_without_usage ? moneyFor(usage, tariff) : null,
      );
      const unknown = answered.filter((_, index) => costs[index] === null);
      reading.missing += unknown.length;
      if (unknown[0]) reading.gap ??= explainUnknownCost(unknown[0], tariff, side);
      else if (answered.length > 0) {
        const count = sum(answered, ({ passed }) => Number(passed)) / answered.length;
        reading.values.set(id, { total: sum(costs, Number) / answered.length, count });
      }
    }
    return reading;
  });
}

function explainUnknownCost(
  { usage, answers_without_usage }: Measurement,
  { model, prices = {} }: Tariff,
  { run }: Source,
): Gap {
  if (answers_without_usage || (usage?.uncounted_calls && usage.input_tokens + usage.output_tokens > 0)) {
    const reason = `some of the agent's answers report no ${answers_without_usage ? 'usage' : 'input and output tokens that can be read'}`;
    const nextStep =
      'Return usage: { inputTokens, outputTokens } with each answer, or usage: { calls: 0 } with one that called no model.';
    return { because: 'no_usage', reason, nextStep };
  }
  const named = Object.entries(usage?.by_model ?? {});
  const hasOtherCalls = sum(named, ([, { calls }]) => calls) !== usage?.calls;
  const models = [...named.map(([name]) => name), ...(hasOtherCalls ? [model] : [])];
  const unpriced = models.filter((name) => name === undefined || !Object.hasOwn(prices, name));
  if (!usage || usage.input_tokens + usage.output_tokens === 0 || unpriced.length === 0) {
    const nextStep = "Return usage with the agent's answers, or set system.model_proxy.";
    return { because: 'no_usage', reason: 'the agent reports no tokens', nextStep };
  }
  const [name] = unpriced;
  if (name === undefined) {
    const nextStep = 'Set system.model_name, add that model to prices, and run again.';
    return { because: 'no_price', reason: "the agent's model is not named, so it has no price", nextStep };
  }
  const nextStep = `Add ${name} to prices in the project file, then: sparring ${run ? `runs rescore ${run.id}` : 'run'}`;
  return { because: 'no_price', reason: `${name} has no price`, nextStep };
}

/**
 * The times of each scenario's answers. Answers that call a tool are slower, and are also the ones that get replayed. So
 * where a scenario's nth answer has no time on one side, it is left out on all.
 */
export function timesByScenario(sides: readonly Source[], ids: readonly string[]): Reading<Times>[] {
  const read = sides.map((side) => {
    const stored = ownTimes(side);
    const conversationsOf = 'because' in stored ? () => [] : indexConversations(side, stored);
    const all = ids.flatMap((id): Measurement[] => conversationsOf(id));
    const missing = sum(all, ({ replayed_answers = 0 }) => replayed_answers);
    const hasTimes = all.some(({ agent_ms, timed_out_ms }) => agent_ms ?? timed_out_ms);
    const gap = 'because' in stored ? stored : explainUntimed(side, missing, hasTimes);
    return { conversationsOf, hasTimes, reading: { values: new Map<string, Times>(), missing, gap } };
  });
  const timed = read.filter(({ hasTimes }) => hasTimes);
  for (const id of ids) {
    const all = timed.flatMap(({ conversationsOf }): Measurement[] => conversationsOf(id));
    const leftOut = new Set(all.flatMap(({ untimed = [] }) => untimed));
    for (const { conversationsOf, reading } of timed) {
      const own: Measurement[] = conversationsOf(id);
      const timedOut = own.flatMap(({ timed_out_ms }) => timed_out_ms ?? []);
      const listed = (timesOf: (one: Measurement) => number[] | undefined): number[] => [
        ...own.flatMap((one) => timesWithout(leftOut, timesOf(one), one.untimed)),
        ...timedOut,
      ];
      const ms = listed(({ agent_ms }) => agent_ms);
      const isCrowded = own.some(({ crowded_ms }) => crowded_ms);
      const leastMs = isCrowded
        ? listed(({ agent_ms, crowded_ms = [] }) => agent_ms?.map((time, index) => time - (crowded_ms[index] ?? 0)))
        : ms;
      if (ms.length > 0)
        reading.values.set(id, { ms, leastMs, isCrowded, conversations: own.length, timedOut: timedOut.length });
    }
  }
  return read.map(({ reading }) => reading);
}

function ownTimes(side: Source): Measurements | Gap {
  const stored = storedMeasurements(side);
  if ('because' in stored || stored.concurrency !== undefined) return stored;
  const reason = side.run?.manifest.imported_from
    ? `${side.name} is a log`
    : `${side.name} is of an older version, whose times include Sparring's own waits`;
  return { because: 'not_recorded', reason, nextStep: 'Run that agent again.' };
}

function explainUntimed({ name, run }: Source, replayed: number, hasTimes: boolean): Gap | undefined {
  if (replayed > 0) {
    const nextStep = `Make every call live: sparring run --record --replicates 1${run ? '' : ` --save-baseline ${name}`}`;
    return { because: 'replayed', reason: `${counted(replayed, 'answer')} had a replayed call`, nextStep };
  }
  if (hasTimes) return undefined;
  const nextStep = 'Answers are not timed while a process starts, so try a lower --concurrency.';
  return { because: 'not_timed', reason: 'no answer was timed', nextStep };
}

function timesWithout(leftOut: ReadonlySet<number>, times: number[] = [], untimed: number[] = []): number[] {
  if (leftOut.size === 0) return times;
  let place = -1;
  return times.filter(() => {
    do place++;
    while (untimed.includes(place));
    return !leftOut.has(place);
  });
}

function indexConversations({ scenarios }: Source, stored: Measurements): (id: string) => Measurement[] {
  const byId = new Map(stored.scenarios.map(({ id, conversations }) => [id, conversations]));
  return (id) => byId.get(scenarios?.get(id)?.formerId ?? id) ?? [];
}

/** The times as they would be if the process had been busy only with other conversations. */
export function withMinimumTimes(times: Times): Times {
  return { ...times, ms: times.leastMs };
}

/** Whether a finding that needs one side to be slow enough is lost when that side gets its minimum times. */
export function isDueToCrowding<Both extends Paired<Times>>(
  pairs: readonly Both[],
  side: 'base' | 'candidate',
  holds: (pairs: Both[]) => boolean,
): boolean {
  if (!pairs.some((both) => both[side].isCrowded)) return false;
  return !holds(pairs.map((both) => ({ ...both, [side]: withMinimumTimes(both[side]) })));
}

/** A scenario weighs the same however many replicates it has. */
export function timeAmount({ ms, conversations }: Times): MeanTerm {
  return { total: sum(ms, Number) / conversations, count: ms.length / conversations };
}

export function costAmount({ total }: MeanTerm): MeanTerm {
  return { total, count: 1 };
}
