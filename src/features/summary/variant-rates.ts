import type { PairedResult } from '../../stats/differences.ts';
import { comparePairs } from '../../stats/paired.ts';
import type { Tally } from '../../stats/rate.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { compareText } from '../../util/text.ts';
import { pooledByBase, type Rate, rateOf, talliesOf } from '../metrics/completion.ts';

interface VariantRate extends Rate {
  /** Variants minus their bases, with one pair for each base that was scored in this run too. */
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

export function computeVariantRates(run: StoredRun): VariantRates {
  const entries = run.scenarios();
  if (![...entries.values()].some(({ scenario }) => scenario.variant)) return {};
  const tallies = [...talliesOf(run.results())];
  const kindOf = ([id]: [string, Tally]): string | undefined => entries.get(id)?.scenario.variant?.kind;
  const bases = new Map(tallies.filter((entry) => kindOf(entry) === undefined));
  const variants = tallies.filter((entry) => kindOf(entry) !== undefined);
  const variantRate = (chosen: [string, Tally][]): VariantRate => {
    const pooled = pooledByBase(run, chosen);
    const pairs = [...pooled].map(([id, candidate]) => ({ base: bases.get(id) ?? { passed: 0, of: 0 }, candidate }));
    return { ...rateOf(pooled.values()), gap: comparePairs(pairs) };
  };
  const kinds = [...new Set(variants.flatMap((entry) => kindOf(entry) ?? []))]
    .sort(compareText)
    .map((kind) => ({ kind, ...variantRate(variants.filter((entry) => kindOf(entry) === kind)) }));
  return { hardness: { cooperative: rateOf(bases.values()), adversarial: variantRate(variants), kinds } };
}
