import type { PairedResult } from '../../stats/differences.ts';
import { comparePairs } from '../../stats/paired.ts';
import type { Tally } from '../../stats/rate.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { compareText } from '../../util/text.ts';
import { type Cost, computeCost } from '../cost/index.ts';
import { readTrust, type Trust } from '../labels/index.ts';
import { computeRate, poolByTask, type Rate, tallyByScenario } from '../metrics/index.ts';
import { type FailureGroup, groupFailures } from './failures.ts';
import { type FaultSummary, summarizeFaults } from './faults.ts';
import { type RunSummary, summarize } from './summary.ts';
import { computeTurnProfile, type TurnProfile } from './turn-profile.ts';

/** All that `run` and `show` say of a run. */
export interface RunReport extends RunSummary, Trust, VariantRates {
  /** The run's scenarios that were drafted from real conversations. A run of logs has no scenarios. */
  anchored: { scenarios: number; of: number };
  failureGroups: FailureGroup[];
  /** Absent when no scenario has `faults`. */
  faults?: FaultSummary;
  perTurn: TurnProfile;
  cost: Cost;
}

/** The tag of a scenario that was drafted from a log in which the user was simulated too. */
export const SIMULATED_ORIGIN = 'simulated-origin';

interface VariantRate extends Rate {
  /** Variants minus their originals, with one pair for each original that was scored in this run too. */
  gap: PairedResult;
}

export interface VariantRates {
  /** Absent when the run has no variants. */
  hardness?: {
    /** Every scenario that is not a variant. */
    cooperative: Rate;
    adversarial: VariantRate;
    kinds: ({ kind: string } & VariantRate)[];
  };
}

export function reportOn(run: StoredRun): RunReport {
  const scenarios = [...run.scenarios().values()];
  const real = scenarios.filter(({ scenario }) => scenario.origin && !scenario.tags.includes(SIMULATED_ORIGIN));
  return {
    ...summarize(run),
    ...readTrust(run),
    ...computeVariantRates(run),
    anchored: { scenarios: real.length, of: scenarios.length },
    failureGroups: groupFailures(run.results()),
    faults: summarizeFaults(run.results()),
    perTurn: computeTurnProfile(run),
    cost: computeCost(run.results(), run.manifest),
  };
}

function computeVariantRates(run: StoredRun): VariantRates {
  const entries = run.scenarios();
  if (![...entries.values()].some(({ scenario }) => scenario.variant)) return {};
  const tallies = [...tallyByScenario(run.results())];
  const kindOf = ([id]: [string, Tally]): string | undefined => entries.get(id)?.scenario.variant?.kind;
  const originals = new Map(tallies.filter((entry) => kindOf(entry) === undefined));
  const variants = tallies.filter((entry) => kindOf(entry) !== undefined);
  const variantRate = (chosen: [string, Tally][]): VariantRate => {
    const pooled = poolByTask(run, chosen);
    const pairs = [...pooled].map(([id, candidate]) => ({
      base: originals.get(id) ?? { passed: 0, of: 0 },
      candidate,
    }));
    return { ...computeRate(pooled.values()), gap: comparePairs(pairs) };
  };
  const kinds = [...new Set(variants.flatMap((entry) => kindOf(entry) ?? []))]
    .sort(compareText)
    .map((kind) => ({ kind, ...variantRate(variants.filter((entry) => kindOf(entry) === kind)) }));
  return { hardness: { cooperative: computeRate(originals.values()), adversarial: variantRate(variants), kinds } };
}
