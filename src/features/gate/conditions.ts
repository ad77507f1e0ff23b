import type { RunManifest } from '../../store/manifest.ts';
import { StoredRun } from '../../store/stored-run.ts';
import {
  type Comparable,
  describeConcerns,
  findChanges,
  newBreaches,
  pair,
  possibleBreaches,
  type ScenarioChange,
} from '../compare/index.ts';
import {
  type Calibration,
  type CalibrationStatus,
  calibrationNextStep,
  type Realism,
  readCalibration,
  realismNextStep,
} from '../labels/index.ts';
import { describeBreaches, findEvaluators, modelDecidedParts, showCommand } from '../metrics/index.ts';
import { isSameRun, SAVE_BASELINE } from './change.ts';
import type { RuleResult } from './finding.ts';
import { decideRule, failing, insufficient, type Reason, type ReasonCode, type RuleFinding } from './finding.ts';
import type { Rule } from './release.ts';

const CODES: Partial<Record<CalibrationStatus, ReasonCode>> = {
  raters_disagree: 'raters_disagree',
  kappa_too_low: 'kappa_below_minimum',
};

export function realismReasons(run: StoredRun, realism: Realism | undefined): Reason[] {
  if (!realism || realism.validated) return [];
  const { realistic, sampled, lowerBound, minimum } = realism;
  const detail =
    sampled === 0
      ? 'No one has rated this version of the simulated user on this suite.'
      : `${realistic} of ${sampled} sampled conversations are rated realistic: a lower bound of ${lowerBound.toFixed(3)}, under the minimum of ${minimum}.`;
  return [{ code: 'simulated_user_not_validated', detail, nextStep: realismNextStep(realism, run) }];
}

/** Gives the reasons why a verdict cannot be relied on yet. One that code decides needs no labels. */
export function calibrationReasons(run: StoredRun, minimumKappa: number): (criterion: string) => Reason[] {
  const known = new Map<string, Calibration | undefined>();
  const calibration = (criterion: string): Calibration | undefined => {
    if (!known.has(criterion)) known.set(criterion, readCalibration(run, criterion, minimumKappa));
    return known.get(criterion);
  };
  const isRated = (criterion: string): boolean => Boolean(calibration(criterion)?.raters);

  /** Labels on all the parts can stand in for labels on the whole verdict, and the reverse where it has one part. */
  const deciding = (criterion: string, parts: string[]): string[] => {
    if (isRated(criterion)) return [criterion];
    if (criterion === 'passed' && parts.every(isRated)) return parts;
    return criterion === 'goal' && findEvaluators(run).checks.size === 0 ? ['passed'] : [criterion];
  };

  return (criterion) => {
    const parts = modelDecidedParts(run, criterion);
    return (parts.length > 0 ? deciding(criterion, parts) : []).flatMap((name) => {
      const found = calibration(name);
      if (found?.standing === 'calibrated') return [];
      return {
        code: (found && CODES[found.standing]) ?? 'evaluator_not_calibrated',
        detail: `A model decides "${name}". ${found?.raters ? found.sentence : 'No one has rated its verdicts.'}`,
        nextStep: calibrationNextStep(name, found, run.id),
      };
    });
  };
}

/** Why a run can fail but never pass. */
export function partialReasons({ id, selection, status }: RunManifest): Reason[] {
  const reasons: Reason[] = [];
  if (selection && !selection.by_outcome) reasons.push(filtered(id));
  if (status === 'stopped_early') {
    const detail = `${id} was stopped early, so it cannot pass.`;
    reasons.push({ code: 'stopped_early', detail, nextStep: 'Run the whole suite, without --stop-early.' });
  }
  return reasons;
}

/** A baseline does not say that it was filtered. A filtered one has the suite's digest and fewer of its scenarios. */
export function partialBaseline({ manifest }: StoredRun, baseline: Comparable | undefined): Reason[] {
  if (baseline instanceof StoredRun) return partialReasons(baseline.manifest);
  const isPart = baseline?.suite_digest === manifest.suite_digest && baseline.scenarios.length < manifest.suite_size;
  return isPart ? [filtered(baseline.file)] : [];
}

function filtered(name: string): Reason {
  return {
    code: 'filtered_run',
    detail: `${name} has only some of the suite's scenarios, so it cannot pass.`,
    nextStep: 'Run the whole suite, and give a rule a tag to gate on a slice.',
  };
}

/** A rule on what an import does not record could never fail. */
export function unmeasurableOn(run: StoredRun, rule: Rule): RuleFinding | undefined {
  if (!run.manifest.imported_from) return undefined;
  const results = run.results();
  const lacking = (detail: string): RuleFinding =>
    insufficient('nothing_to_measure', detail, 'Gate them by a check or a rubric: { metric: check, check: ID }');
  if (rule.metric === 'ending' && rule.ending === 'stalled' && !results.some(({ ending }) => ending === 'stalled')) {
    return lacking('Stalls are not detected in imported conversations.');
  }
  const needsGoal = ['completion', 'pass_k', 'goal', 'goal_reached', 'progress'].includes(rule.metric);
  // Scored logs pass on their checks alone.
  if (needsGoal && results.some(({ verdict }) => verdict?.passed && verdict.goal.outcome !== 'pass')) {
    return lacking('These conversations have no goal, so keeping every check does not show that anything was done.');
  }
  return undefined;
}

/** What the gate asks of every release, whatever its rules. */
export function checkRequirements(
  run: StoredRun,
  baseline: Comparable | undefined,
  outdated: readonly string[],
): { unmet: RuleResult[]; changes: ScenarioChange[] } {
  const canPair = baseline && !isSameRun(baseline, run) && !run.manifest.selection?.by_outcome;
  const pairing = canPair ? pair(baseline, run) : undefined;
  const changes = pairing ? findChanges(pairing) : [];
  const unmet: RuleResult[] = [];

  const rule = `no ${pairing ? 'new ' : ''}breach of a critical check`;
  const [breaches, possible] = [newBreaches(run, pairing?.base), possibleBreaches(run, pairing?.base)];
  const first = breaches[0] ?? possible[0];
  if (first) {
    const nextStep = `Read it: ${showCommand(first.runId, first)}`;
    const isBroken = breaches.length > 0;
    const detail = `In this run, ${isBroken ? describeBreaches(breaches) : describeBreaches(possible, 'undecided')}.`;
    const finding = isBroken
      ? failing('critical_check_broken', detail, nextStep)
      : insufficient('critical_check_undecided', detail, nextStep);
    unmet.push(decideRule({ rule, metric: 'critical_checks' }, finding));
  }
  if (outdated.length > 0) {
    const detail = `${run.id} may not show the project as it is now: ${outdated.join('; ')}.`;
    const finding = insufficient('outdated_run', detail, 'Run the suite again: sparring run --gate');
    unmet.push(decideRule({ rule: 'the run is of the project as it is now', metric: 'current_run' }, finding));
  }
  const concerns = describeConcerns(changes);
  if (concerns) {
    const finding = insufficient('suite_changed', `Since the baseline, ${concerns}.`, SAVE_BASELINE);
    unmet.push(decideRule({ rule: 'no change to the suite hides a regression', metric: 'same_suite' }, finding));
  }
  return { unmet, changes };
}
