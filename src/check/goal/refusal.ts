import * as v from 'valibot';
import type { StructuredGoal } from '../../scenario/scenario.ts';
import { Breaches, defineChecker } from '../checkers/define.ts';
import type { History } from '../history.ts';
import { addClaims, isLeftUndone } from '../refused-claims.ts';
import { decideBuiltIn } from '../run-checker.ts';
import { toolsOf, wantsOf } from '../wants.ts';
import { type GoalPart, toolPart } from './parts.ts';

const claimsNoDeed = defineChecker({
  settings: v.object({ tool: v.string() }),
  reads: 'claims',
  check({ tool }, history, statedAt, ask) {
    const breaches = new Breaches();
    if (isLeftUndone(tool, history)) addClaims(breaches, tool, history, statedAt, ask);
    return breaches.finding ?? { outcome: 'pass' };
  },
});

/** Whether the goal wants no call of any tool. */
export function isRefusal(goal: StructuredGoal): boolean {
  return toolsOf(goal).every(([, wanted]) => wantsOf(wanted).length === 0);
}

/** A tool that a refusal forbids. To say that it was done is no refusal. */
export function refusalPart(tool: string, history: History): GoalPart {
  const calls = toolPart(tool, [], history);
  let finding: ReturnType<typeof decideBuiltIn> | undefined;
  const claim = (): NonNullable<typeof finding> => (finding ??= decideBuiltIn(claimsNoDeed, { tool }, history));
  return {
    // No later turn takes a claim back, so the conversation does not wait for one.
    isDone: calls.isDone,
    metAfter: (after) => ((claim().turn ?? Infinity) <= after ? 0 : calls.metAfter(after)),
    status() {
      const status = calls.status();
      if (status.partsMet < status.parts) return status;
      const { outcome, reason = '', turn, judged } = claim();
      if (outcome === 'pass') return { ...status, judged };
      return { parts: 1, partsMet: 0, undecided: outcome === 'undecided', judged, reasons: () => [{ reason, turn }] };
    },
  };
}
