import { readDocuments } from '../../config/document.ts';
import { releaseFileIn } from '../../config/project-file.ts';
import type { ModelInfo } from '../../store/manifest.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { asFields } from '../../wire/fields.ts';
import { findEvaluators, listCriteria, REALISM } from '../metrics/index.ts';
import { type Calibration, readCalibration } from './calibration.ts';
import { type Realism, realismOf } from './realism.ts';
import { hasSample, sampleNames } from './samples.ts';
import { findScope } from './scope.ts';

/** A model that helped to measure the agent. */
export interface ModelFamilyOverlap extends ModelInfo {
  role: 'simulated_user' | 'goal_check' | 'judge';
  relation: 'same' | 'different' | 'unknown';
}

export type CalibrationSummary = Pick<
  Calibration,
  | 'criterion'
  | 'standing'
  | 'sampled'
  | 'labelled'
  | 'tied'
  | 'settled'
  | 'ratedTwice'
  | 'agreement'
  | 'kappaAtWorst'
  | 'raterAgreement'
  | 'corrected'
>;
export type RealismSummary = Pick<Realism, 'realistic' | 'sampled' | 'unlabelled' | 'lowerBound'>;

/** How far a run's number can be believed. Whether that is enough for a release is for the gate to say. */
export interface Trust {
  trust: {
    /** The calibrations that have labels, with that of the overall verdict first. */
    calibrations: CalibrationSummary[];
    /** Absent when the users were real people. */
    realism?: RealismSummary;
    agentFamily?: string;
    families: ModelFamilyOverlap[];
    /** Why the labels could not be read. It is not thrown, so that a finished run still gets its summary. */
    labelsError?: string;
  };
}

/** The default for `minimumKappa` is that of the project's release file. */
export function readTrust(run: StoredRun, minimumKappa?: number): Trust {
  const families = { agentFamily: run.manifest.system.family, families: findFamilyOverlaps(run) };
  try {
    return { trust: { calibrations: readCalibrations(run, minimumKappa), realism: realismSummary(run), ...families } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { trust: { calibrations: [], ...families, labelsError: error.message } };
  }
}

function readCalibrations(run: StoredRun, given?: number): CalibrationSummary[] {
  const names = sampleNames(run.root);
  if (names.length === 0) return [];
  const minimumKappa = given ?? declaredMinimumKappa(run.root);
  return listCriteria(run).flatMap((criterion) => {
    const isSampled = criterion !== REALISM && hasSample(names, findScope(run, criterion));
    const calibration = isSampled ? readCalibration(run, criterion, minimumKappa) : undefined;
    if (!calibration || calibration.raters === 0) return [];
    const { standing, sampled, labelled, tied, settled, ratedTwice } = calibration;
    const { agreement, kappaAtWorst, raterAgreement, corrected } = calibration;
    const counts = { sampled, labelled, tied, settled, ratedTwice };
    return [{ criterion, standing, ...counts, agreement, kappaAtWorst, raterAgreement, corrected }];
  });
}

/** A broken release file gives none. The gate reports it, and a finished run still gets its summary. */
function declaredMinimumKappa(root: string): number | undefined {
  const file = releaseFileIn(root);
  try {
    const minimum = file && asFields(readDocuments(file)[0]?.value).minimum_kappa;
    return typeof minimum === 'number' && minimum >= 0 && minimum <= 1 ? minimum : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function realismSummary(run: StoredRun): RealismSummary | undefined {
  if (!run.manifest.simulated_user) return undefined;
  const { realistic, sampled, unlabelled, lowerBound } = realismOf(run);
  return { realistic, sampled, unlabelled, lowerBound };
}

function findFamilyOverlaps(run: StoredRun): ModelFamilyOverlap[] {
  const { system, simulated_user: user, goal_check, judge } = run.manifest;
  const { goalByModel, checks } = findEvaluators(run);
  const models: [ModelFamilyOverlap['role'], ModelInfo | undefined][] = [
    ['simulated_user', user?.provider === 'rules' ? undefined : user],
    ['goal_check', goalByModel ? goal_check : undefined],
    ['judge', [...checks.values()].includes(true) ? judge : undefined],
  ];
  return models.flatMap(([role, info]) => {
    if (!info) return [];
    const { model, family } = info;
    const isSame = (model && model === system.model) || (family && family === system.family);
    return [{ role, model, family, relation: isSame ? 'same' : family && system.family ? 'different' : 'unknown' }];
  });
}
