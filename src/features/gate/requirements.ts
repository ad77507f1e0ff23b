import type { StoredRun } from '../../store/stored-run.ts';
import { describeConcerns, findChanges, type ScenarioChange } from '../compare/changes.ts';
import { newBreaches, possibleBreaches } from '../compare/new-breaches.ts';
import { pair } from '../compare/pair.ts';
import type { Comparable } from '../compare/side.ts';
import { describeBreaches } from '../metrics/breaches.ts';
import { isSameRun, SAVE_BASELINE } from './change.ts';
import { type RuleFinding, undecided } from './finding.ts';

/** What the gate asks of every release, whatever its rules. */
export interface Requirement {
  rule: string;
  metric: 'critical_checks' | 'current_run' | 'same_suite';
  finding: RuleFinding;
}

export function standingRequirements(
  run: StoredRun,
  baseline: Comparable | undefined,
  outdated: readonly string[],
): { unmet: Requirement[]; changes: ScenarioChange[] } {
  const canPair = baseline && !isSameRun(baseline, run) && !run.manifest.selection?.by_outcome;
  const pairing = canPair ? pair(baseline, run) : undefined;
  const changes = pairing ? findChanges(pairing) : [];
  const unmet: Requirement[] = [];

  const rule = `no ${pairing ? 'new ' : ''}breach of a critical check`;
  const [breaches, possible] = [newBreaches(run, pairing?.base), possibleBreaches(run, pairing?.base)];
  const first = breaches[0] ?? possible[0];
  if (first) {
    const nextStep = `Read it: sparring show ${first.runId} ${first.scenario} --replicate ${first.replicate}`;
    const isBroken = breaches.length > 0;
    const detail = `In this run, ${isBroken ? describeBreaches(breaches) : describeBreaches(possible, 'undecided')}.`;
    const finding: RuleFinding = isBroken
      ? { decision: 'FAIL', reasons: [{ code: 'critical_check_broken', detail, nextStep }] }
      : undecided('critical_check_undecided', detail, nextStep);
    unmet.push({ rule, metric: 'critical_checks', finding });
  }
  if (outdated.length > 0) {
    const detail = `${run.id} may not show the project as it is now: ${outdated.join('; ')}.`;
    const finding = undecided('outdated_run', detail, 'Run the suite again: sparring run --gate');
    unmet.push({ rule: 'the run is of the project as it is now', metric: 'current_run', finding });
  }
  const concerns = describeConcerns(changes);
  if (concerns) {
    const finding = undecided('suite_changed', `Since the baseline, ${concerns}.`, SAVE_BASELINE);
    unmet.push({ rule: 'no change to the suite hides a regression', metric: 'same_suite', finding });
  }
  return { unmet, changes };
}
