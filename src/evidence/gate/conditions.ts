import type { RunManifest } from '../../store/manifest.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { calibrationNextStep, realismNextStep } from '../advice.ts';
import { type Calibration, calibrationOf, type Standing } from '../calibration.ts';
import { evaluatorsOf, modelDecidedParts } from '../criterion.ts';
import type { Realism } from '../realism.ts';
import type { Reason, ReasonCode } from './finding.ts';

const CODES: Partial<Record<Standing, ReasonCode>> = {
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
  return [{ code: 'simulated_user_not_validated', detail, nextStep: realismNextStep(realism, run.manifest) }];
}

/** Gives the reasons why a verdict cannot be relied on yet. One that code decides needs no labels. */
export function calibrationReasons(run: StoredRun, minimumKappa: number): (criterion: string) => Reason[] {
  const known = new Map<string, Calibration | undefined>();
  const calibration = (criterion: string): Calibration | undefined => {
    if (!known.has(criterion)) known.set(criterion, calibrationOf(run, criterion, minimumKappa));
    return known.get(criterion);
  };
  const isRated = (criterion: string): boolean => Boolean(calibration(criterion)?.raters);

  /** The whole verdict's labels can be replaced by those of all its parts, and the reverse where it has one part. */
  const deciding = (criterion: string, parts: string[]): string[] => {
    if (isRated(criterion)) return [criterion];
    if (criterion === 'passed' && parts.every(isRated)) return parts;
    return criterion === 'goal' && evaluatorsOf(run).checks.size === 0 ? ['passed'] : [criterion];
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

/** Why a run, or the run that it is held against, can fail but never pass. */
export function partialReasons({ id, selection, status }: RunManifest): Reason[] {
  const reasons: Reason[] = [];
  if (selection && !selection.by_outcome) {
    const detail = `${id} holds only chosen scenarios, so it cannot pass.`;
    reasons.push({
      code: 'filtered_run',
      detail,
      nextStep: 'Run the whole suite, and give a rule a tag to gate on a slice.',
    });
  }
  if (status === 'stopped_early') {
    const detail = `${id} was stopped early, so it cannot pass.`;
    reasons.push({ code: 'stopped_early', detail, nextStep: 'Run the whole suite, without --stop-early.' });
  }
  return reasons;
}
