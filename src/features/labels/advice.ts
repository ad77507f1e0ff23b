import type { StoredRun } from '../../store/stored-run.ts';
import { counted, shellWord } from '../../util/text.ts';
import { REALISM, USUAL_SAMPLE } from '../metrics/index.ts';
import type { Calibration } from './calibration.ts';
import { isTooUnrealistic, type Realism } from './realism.ts';
import { countAvailable } from './sample-size.ts';

const SETTLE = 'Settle the conversations on which the raters differ: sparring labels status';

/** What to do about a simulated user that is not validated. */
export function realismNextStep(realism: Realism, run: StoredRun): string {
  const { sampled, unlabelled, sampleNeeded, rejected, minimum } = realism;
  const sheet = (size: number): string => exportCommand(run.id, REALISM, size, 'realism.csv');
  const improve = 'Improve the simulated user, and have its new version rated.';
  if (unlabelled === 0 && realism.raterDisagreements.some(({ settled }) => !settled)) return SETTLE;
  if (isTooUnrealistic(realism)) return improve;
  const available = Math.max(sampled, countAvailable(run, REALISM));
  if (sampleNeeded > available) {
    const why = available < run.manifest.suite_size ? ' without variants and those that ended in an error' : '';
    const size = `A minimum realism of ${minimum} takes ${counted(sampleNeeded, 'scenario')}, and the suite has ${available}${why}.`;
    return `${size} ${rejected.length > 0 ? improve : 'Add scenarios, or lower minimum_simulated_user_realism.'}`;
  }
  const first = Math.max(sampleNeeded, Math.min(USUAL_SAMPLE.realism, available));
  if (sampled === 0) return `Have people rate a sample: ${sheet(first)}`;
  if (sampleNeeded > sampled) return `Enlarge the sample to ${sampleNeeded} or more: ${sheet(sampleNeeded)}`;
  return `Rate the ${unlabelled} that are unlabelled, which count as unrealistic: ${sheet(sampled)}`;
}

/** What to do about a verdict that is not calibrated. */
export function calibrationNextStep(criterion: string, calibration: Calibration | undefined, runId: string): string {
  const size = Math.max(USUAL_SAMPLE.calibration, calibration?.sampled ?? 0);
  switch (calibration?.standing) {
    case 'raters_disagree':
      return 'Have the raters agree on what passes, and rate the sample again. See where they differ: sparring labels status';
    case 'kappa_too_low':
      return 'Read the disagreements, then improve the goal or the judge: sparring labels status';
    case 'kappa_undefined':
      return 'Have both passes and failures rated. If this run has only one kind, add a sample from a run of a weaker agent.';
    case 'labels_missing':
      return calibration.labelled + calibration.tied === calibration.sampled
        ? SETTLE
        : 'Rate the rest of the sample, and settle any ties: sparring labels status';
    default:
      return `Have people rate a sample: ${exportCommand(runId, criterion, size, 'verdicts.csv')}`;
  }
}

function exportCommand(runId: string, criterion: string, size: number, out: string): string {
  return `sparring labels export ${runId} --criterion ${shellWord(criterion)} --sample ${size} --out ${out}`;
}
