import { sum } from '../../stats/descriptive.ts';
import { differenceOf, summariseDifferences } from '../../stats/differences.ts';
import { pairsNeeded, scenariosPerArm, smallestDetectableEffect } from '../../stats/size.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { type Comparable, pair } from '../compare/index.ts';
import { computeRate, countTasks, tallyByScenario } from '../metrics/index.ts';

/** Half is the rate that takes the most scenarios. */
const ASSUMED = { rate: 0.5, discordance: 0.2 };

/** Rates and effects are shares. What is left out is read from the runs, or else assumed. */
export interface SuitePlanOptions {
  effect?: number;
  power?: number;
  rate?: number;
  /** The share of scenarios that flip, either way, between two runs. */
  discordance?: number;
  scenarios?: number;
  base?: Comparable;
  run?: StoredRun;
}

type Origin = 'given' | 'observed' | 'assumed';

export interface SuitePlan {
  effect: number;
  power: number;
  rate: number;
  rateFrom: Origin;
  /** The rate after the change: lower, unless it cannot fall so far. */
  otherRate: number;
  discordance: number;
  discordanceFrom: Origin;
  /** Scenarios for each version, when the two do not run the same ones. */
  independent: number;
  paired: number;
  /** If no scenario ever flipped against the change. */
  pairedAtBest: number;
  scenarios?: number;
  /** Null when the suite is too small to detect any. */
  smallestEffect?: number | null;
}

export function planSuite(options: SuitePlanOptions = {}): SuitePlan {
  const { effect = 0.1, power = 0.8, base, run, scenarios = run && suiteSizeOf(run) } = options;
  if (!(effect >= 0.001 && effect <= 1)) throw new InputError('The effect must be from 0.1 to 100 points.');
  if (!(power >= 0.5 && power < 1)) throw new InputError('The power must be at least 50% and below 100%.');
  const [rate, rateFrom] = choose(options.rate, () => run && observedRate(run), ASSUMED.rate);
  const observed = (): number | undefined => run && ((base && between(base, run)) ?? amongReplicates(run));
  const [discordance, discordanceFrom] = choose(options.discordance, observed, ASSUMED.discordance);
  const otherRate = rate >= effect ? rate - effect : rate + effect;
  if (otherRate > 1) throw new InputError('A change that large is impossible from this pass rate, up or down.');
  return {
    effect,
    power,
    rate,
    rateFrom,
    otherRate,
    discordance,
    discordanceFrom,
    independent: Math.ceil(scenariosPerArm(rate, otherRate, power)),
    paired: pairsNeeded(effect, discordance, power),
    pairedAtBest: pairsNeeded(effect, 0, power),
    scenarios,
    smallestEffect:
      scenarios === undefined ? undefined : (smallestDetectableEffect(scenarios, discordance, power) ?? null),
  };
}

function choose(given: number | undefined, observe: () => number | undefined, assumed: number): [number, Origin] {
  if (given !== undefined) return [given, 'given'];
  const observed = observe();
  return observed === undefined ? [assumed, 'assumed'] : [observed, 'observed'];
}

/** A scenario and its variants count as one. Of a suite that was run in part, that share of it is assumed. */
function suiteSizeOf(run: StoredRun): number {
  const entries = [...run.scenarios().values()];
  return Math.round(run.manifest.suite_size * (entries.length > 0 ? countTasks(entries) / entries.length : 1));
}

function observedRate(run: StoredRun): number | undefined {
  const { passed, of } = computeRate(tallyByScenario(run.results()).values());
  return of > 0 ? passed / of : undefined;
}

function between(from: Comparable, run: StoredRun): number | undefined {
  const { pairs, comparable } = pair(from, run);
  const scored = pairs.filter(({ base, candidate }) => base.of > 0 && candidate.of > 0);
  return comparable && scored.length > 0 ? summariseDifferences(scored.map(differenceOf)).discordance : undefined;
}

/** The chance that two conversations of one scenario disagree. */
function amongReplicates(run: StoredRun): number | undefined {
  const repeated = [...tallyByScenario(run.results()).values()].filter(({ of }) => of > 1);
  if (repeated.length === 0) return undefined;
  return sum(repeated, ({ passed, of }) => (2 * passed * (of - passed)) / (of * (of - 1))) / repeated.length;
}
