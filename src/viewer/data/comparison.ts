import type { Comparable, Flip } from '../../features/compare/index.ts';
import { type Divergence, findDivergence } from '../../features/metrics/index.ts';
import { type ConversationReport, reportOnConversation } from '../../features/runs/index.ts';
import { StoredRun } from '../../store/stored-run.ts';

/** The two conversations that are shown for a flipped scenario. A baseline has none. */
export interface FlipView {
  flip: Flip;
  base?: ConversationReport;
  candidate?: ConversationReport;
  divergence?: Divergence;
}

export function readFlip(flip: Flip, before: Comparable, after: StoredRun): FlipView {
  const read = (run: Comparable, scenario: string, replicate?: number): ConversationReport | undefined =>
    run instanceof StoredRun && replicate !== undefined ? reportOnConversation(run, scenario, replicate) : undefined;
  const base = read(before, flip.formerId ?? flip.scenario, flip.base.replicate);
  const candidate = read(after, flip.scenario, flip.candidate.replicate);
  const divergence = base && candidate && findDivergence(base.record.events, candidate.record.events);
  return { flip, base, candidate, divergence };
}
