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
    return `Calibration: ${paintedAgreement(headline)}${corrected ? `; corrected rate ${correctionText(corrected)}` : ''}.`;
  }
  const parts = calibrations.slice(0, MAX_CALIBRATIONS).map((part) => `${part.criterion} ${paintedAgreement(part)}`);
  const rest = calibrations.length - parts.length;
  return `Calibration, in part: ${parts.join('; ')}${rest > 0 ? `; ${rest} more` : ''}.`;
}

function paintedAgreement(calibration: CalibrationSummary): string {
  const text = agreementText(calibration);
  return calibration.standing === 'calibrated' ? text : paint('yellow', text);
}

/**
 * The kappa that a summary gives, with what it rests on. Where the raters disagree it is their own: the verdict's
 * would count only the conversations on which they happened to agree.
 */
export function agreementText(calibration: CalibrationSummary): string {
  const { standing, agreement, sampled, labelled, tied, settled } = calibration;
  if (standing === 'raters_disagree') {
    return `none, as the raters disagree with each other: their kappa is ${raterKappaText(calibration)}`;
  }
  const notes = [
    standing === 'too_few_labels' && 'too few to rely on',
    settled > 0 && `${settled} settled`,
    tied > 0 && `${tied} tied`,
    atWorstText(calibration),
  ].filter(Boolean);
  const basis = `${labelled < sampled ? `${labelled} of ` : ''}${counted(sampled, 'conversation')}`;
  return `kappa ${kappaText(agreement)} on ${basis}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

export function raterKappaText({ raterAgreement, ratedTwice }: CalibrationSummary): string {
  return `${kappaText(raterAgreement)}${ratedTwice > 0 ? ` on ${counted(ratedTwice, 'conversation')}` : ''}`;
}

/** Raters tie on the hard conversations and may skip them, so a kappa without those flatters the verdict. */
export function atWorstText({ kappaAtWorst }: CalibrationSummary): string {
  return kappaAtWorst === undefined ? '' : `${kappaFigure(kappaAtWorst)} if the rest go against the verdict`;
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
  return `${kappaFigure(agreement.kappa)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
}

/** It is never rounded up to a figure that could be a minimum, so 0.597 does not read as reaching 0.6, nor 0.996 as perfect. */
function kappaFigure(kappa: number): string {
  const hundredths = Math.round(kappa * 100);
  const fallsShort = hundredths % 5 === 0 && kappa < hundredths / 100 - 1e-9;
  return fallsShort ? (Math.floor(kappa * 1000 + 1e-6) / 1000).toFixed(3) : (hundredths / 100).toFixed(2);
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
