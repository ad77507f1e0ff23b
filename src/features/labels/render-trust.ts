import { countOf, range } from '../../format/numbers.ts';
import { lines, paint } from '../../format/terminal.ts';
import type { Kappa, NoKappaReason } from '../../stats/kappa.ts';
import { counted } from '../../util/text.ts';
import type { Correction } from './calibration.ts';
import type { CalibrationSummary, ModelFamilyOverlap, RealismSummary, Trust } from './trust.ts';

const MAX_CALIBRATIONS = 2;
const ROLES = { simulated_user: 'the user', goal_check: 'the goal check', judge: 'the judge' };

export function renderTrust({ trust }: Trust): string {
  const { calibrations, realism, labelsError } = trust;
  if (labelsError) return lines(paint('yellow', `The labels cannot be read. ${labelsError}`), familyLine(trust));
  const rated = realism && realism.unlabelled < realism.sampled && `Realism: ${realismText(realism)}.`;
  const unrated = realism && !rated && 'The simulated user is not validated.';
  if (calibrations.length > 0) {
    return lines(calibrationLine(calibrations), rated, unrated && paint('dim', unrated), familyLine(trust));
  }
  const missing = ['No calibration against people.', unrated, !rated && 'See: sparring labels'];
  return lines(paint('dim', missing.filter(Boolean).join(' ')), rated, familyLine(trust));
}

function calibrationLine(calibrations: CalibrationSummary[]): string {
  const headline = calibrations.find(({ criterion }) => criterion === 'passed');
  if (headline) {
    const { corrected } = headline;
    return `Calibration: ${agreementText(headline)}${corrected ? `; corrected rate ${correctionText(corrected)}` : ''}.`;
  }
  const parts = calibrations.slice(0, MAX_CALIBRATIONS).map((part) => `${part.criterion} ${agreementText(part)}`);
  const rest = calibrations.length - parts.length;
  return `Calibration, in part: ${parts.join('; ')}${rest > 0 ? `; ${rest} more` : ''}.`;
}

function agreementText({ standing, agreement, labelled }: CalibrationSummary): string {
  if (standing === 'raters_disagree') return paint('yellow', 'none, as the raters disagree with each other');
  const text = `kappa ${kappaText(agreement)} on ${counted(labelled, 'conversation')}`;
  return standing === 'calibrated' ? text : paint('yellow', text);
}

export function familyLine({ families, agentFamily }: Trust['trust']): string {
  const same = families.filter(({ relation }) => relation === 'same');
  const unknown = families.filter(({ relation }) => relation === 'unknown');
  const shared = `${same.length > 1 ? 'share' : 'shares'} the agent's model family (${agentFamily ?? same[0]?.model})`;
  const notKnown = agentFamily
    ? `The model family of ${listRoles(unknown)} is unknown: set family.`
    : "The agent's model family is unknown: set system.model_name or system.family.";
  const sentences = [
    same.length > 0 && paint('yellow', `T${listRoles(same).slice(1)} ${shared}, and so its blind spots.`),
    unknown.length > 0 && paint('dim', notKnown),
  ];
  return sentences.filter(Boolean).join(' ');
}

function listRoles(models: ModelFamilyOverlap[]): string {
  return models
    .map(({ role }) => ROLES[role])
    .join(', ')
    .replace(/, (?=[^,]*$)/, ' and ');
}

const NO_KAPPA: Record<NoKappaReason, string> = {
  no_labels: 'no labels',
  one_rater: 'no conversation has two raters',
  verdict_never_varies: 'the verdict is always the same',
  labels_never_vary: 'the raters always give the same answer',
  unlabelled_stratum: 'only passes, or only failures, are labelled',
};

export function kappaText(agreement: Kappa): string {
  if (agreement.kappa === undefined) return `undefined (${NO_KAPPA[agreement.reason]})`;
  const [low, high] = agreement.interval;
  return `${agreement.kappa.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
}

/** For an estimate or a bound, which can fall between two counts. */
export function finePercent(share: number): string {
  return `${Number((share * 100).toFixed(1))}%`;
}

export function correctionText({ rate, bounds, interval, automatic }: Correction): string {
  const estimate = rate === undefined ? `between ${bounds.map(finePercent).join(' and ')}` : finePercent(rate);
  return `${estimate} (${range(interval, automatic.of)})`;
}

export function realismText({ realistic, sampled, unlabelled, lowerBound }: RealismSummary): string {
  const missing = unlabelled > 0 ? ` (${unlabelled} unlabelled)` : '';
  return `${countOf({ passed: realistic, of: sampled })} rated realistic${missing}, lower bound ${finePercent(lowerBound)}`;
}
