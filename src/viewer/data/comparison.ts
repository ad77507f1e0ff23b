import { type Comparison, compareRuns } from '../../features/compare/compare.ts';
import type { Flip } from '../../features/compare/flips.ts';
import type { Comparable } from '../../features/compare/side.ts';
import { type Divergence, findDivergence } from '../../features/metrics/divergence.ts';
import { type ConversationReport, reportOnConversation } from '../../features/runs/conversation.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import type { RunCache } from './run-cache.ts';

/** The two conversations that stand for a flipped scenario. A baseline has none. */
export interface FlipView {
  flip: Flip;
  base?: ConversationReport;
  candidate?: ConversationReport;
  parting?: Divergence;
}

let last: { key: string; comparison: Comparison } | undefined;

/** Kept, because every flipped scenario that is opened asks for it again. */
export function comparisonOn(cache: RunCache, base: string, run: string): Comparison {
  const key = JSON.stringify([cache.root, cache.stamp(), base, run]);
  if (last?.key !== key) last = { key, comparison: compareRuns(cache.base(base), cache.run(run)) };
  return last.comparison;
}

export function flipNamed({ flipped }: Comparison, scenario: string): Flip {
  const flip = flipped.find((candidate) => candidate.scenario === scenario);
  if (!flip) throw new InputError(`"${scenario}" did not flip between these two.`);
  return flip;
}

export function flipViewOf(flip: Flip, before: Comparable, after: StoredRun): FlipView {
  const [base, candidate] = (
    [
      [before, flip.base, flip.formerId],
      [after, flip.candidate, undefined],
    ] as const
  ).map(([run, { replicate }, scenario = flip.scenario]) =>
    run instanceof StoredRun && replicate !== undefined ? reportOnConversation(run, scenario, replicate) : undefined,
  );
  return {
    flip,
    base,
    candidate,
    parting: base && candidate && findDivergence(base.record.events, candidate.record.events),
  };
}
