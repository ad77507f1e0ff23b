import { compareText } from '../base/text.ts';
import type { PairedResult } from '../stats/differences.ts';
import { comparePairs } from '../stats/paired.ts';
import type { Tally } from '../stats/rate.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { type Rate, rateOf, talliesOf } from './completion.ts';

interface VariantRate extends Rate {
  /** Variants minus their bases, with one pair for each base that was scored in this run too. */
  gap: PairedResult;
}

export interface Hardness {
  /** Absent when the run has no variants. */
  hardness?: {
    /** Every scenario that is not a variant. */
    cooperative: Rate;
    adversarial: VariantRate;
    kinds: ({ kind: string } & VariantRate)[];
  };
}

interface ScoredVariant {
  of: string;
  kind: string;
  tally: Tally;
}

export function hardnessOf(run: StoredRun): Hardness {
  const entries = run.scenarios();
  if (![...entries.values()].some(({ scenario }) => scenario.variant)) return {};
  const bases = new Map<string, Tally>();
  const variants: ScoredVariant[] = [];
  for (const [id, tally] of talliesOf(run.results())) {
    const variant = entries.get(id)?.scenario.variant;
    if (variant) variants.push({ ...variant, tally });
    else bases.set(id, tally);
  }
  const kinds = [...new Set(variants.map(({ kind }) => kind))].sort(compareText).map((kind) => {
    const ofKind = variants.filter((variant) => variant.kind === kind);
    return { kind, ...variantRate(ofKind, bases) };
  });
  return { hardness: { cooperative: rateOf(bases.values()), adversarial: variantRate(variants, bases), kinds } };
}

/** The variants of one base share its task, so they count as one scenario. */
function variantRate(variants: readonly ScoredVariant[], bases: ReadonlyMap<string, Tally>): VariantRate {
  const pooled = new Map<string, Tally>();
  for (const { of: base, tally } of variants) {
    const { passed, of } = pooled.get(base) ?? { passed: 0, of: 0 };
    pooled.set(base, { passed: passed + tally.passed, of: of + tally.of });
  }
  const pairs = [...pooled].map(([id, candidate]) => ({ base: bases.get(id) ?? { passed: 0, of: 0 }, candidate }));
  return { ...rateOf(pooled.values()), gap: comparePairs(pairs) };
}
