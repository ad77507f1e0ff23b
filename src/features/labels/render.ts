import { countOf, percent, range } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { counted } from '../../util/text.ts';
import { realismNextStep } from './advice.ts';
import type { Calibration, Overturned } from './calibration.ts';
import type { LabelExport } from './export.ts';
import type { LabelImport } from './import.ts';
import type { RatedConversation, Realism } from './realism.ts';
import { correctionText, finePercent, kappaText, realismText } from './render-trust.ts';
import type { LabelStatus } from './status.ts';

export function renderExport(sheet: LabelExport): string {
  const { out, rows, sampled, asked = sampled, question, sampleFile, drawnFrom } = sheet;
  return lines(
    `Wrote ${counted(rows, 'conversation')} to ${out}. Under "passed", answer yes or no: ${question}`,
    asked < sampled && `The recorded sample has ${sampled}, and a sample never shrinks.`,
    asked > sampled && `The run has only ${sampled} to sample.`,
    drawnFrom.length > 0 && `The sample was already drawn from ${drawnFrom.join(', ')}, and is never drawn again.`,
    rows < sampled && paint('yellow', `${sampled - rows} more are in no run on this machine, and were left out.`),
    tooSmallText(sheet),
    paint('dim', `Commit ${sampleFile}. Then: sparring labels import ${out}`),
  );
}

function tooSmallText({ tooSmall, sampled }: LabelExport): string {
  if (!tooSmall) return '';
  const { minimum, sampleNeeded, suiteSize } = tooSmall;
  const limit =
    sampleNeeded > suiteSize ? `, one for each scenario with its variants, and the suite has only ${suiteSize}` : '';
  const problem = `A sample of ${sampled} is too small ever to clear the minimum realism of ${finePercent(minimum)}.`;
  return paint('yellow', `${problem} That takes at least ${sampleNeeded}${limit}.`);
}

export function renderImport({ added, changed, unchanged, blank, raters, criteria }: LabelImport): string {
  if (raters.length === 0) return paint('yellow', 'Nothing was imported: no row has an answer under "passed".');
  const counts = `${counted(added, 'label')} added, ${changed} changed, ${unchanged} already there`;
  return lines(
    `${counts}${blank > 0 ? `, ${counted(blank, 'row')} left blank` : ''}.`,
    paint('dim', `On ${criteria.join(', ')}, by ${raters.join(', ')}. Commit labels/. See: sparring labels status`),
  );
}

export function renderLabelStatus({ runId, realism, calibrations }: LabelStatus): string {
  const stale = ({ coversRun }: { coversRun?: boolean }): string | false =>
    coversRun === false && paint('dim', `This does not apply to ${runId}, whose suite or instrument differs.`);
  const parts = [
    ...realism.map((entry) =>
      lines(`${paint('bold', 'Realism.')} ${realismHeadline(entry)}`, stale(entry) || renderRejected(entry)),
    ),
    ...calibrations.map((entry) =>
      lines(
        `${paint('bold', `Calibration of ${entry.criterion}.`)} ${entry.sentence}`,
        stale(entry),
        renderFigures(entry),
        entry.coversRun !== false && renderDisagreements(entry),
      ),
    ),
  ];
  return paragraphs(...parts) || 'There are no labels yet. Start with: sparring labels export latest --out sheet.csv';
}

function renderFigures(calibration: Calibration): string {
  const { labelled, sampled, tied, raters, agreement, raterAgreement, corrections } = calibration;
  const progress = `${countOf({ passed: labelled, of: sampled })} by ${counted(raters, 'rater')}`;
  const rows = [
    ['Labelled', `${progress}${tied > 0 ? `, and ${tied} tied` : ''}`],
    ['Kappa with the raters', kappaText(agreement)],
    ['Kappa among raters', kappaText(raterAgreement)],
    ['Over-acceptance', overturnedText(calibration.overAcceptance, 'passes rejected')],
    ['Over-rejection', overturnedText(calibration.overRejection, 'failures accepted')],
    ...corrections.map((correction) => {
      const { automatic, system, runId } = correction;
      return ['Corrected rate', `${correctionText(correction)}, from ${countOf(automatic)} for ${system} in ${runId}`];
    }),
  ];
  return table(
    rows.filter(([, value]) => value),
    '  ',
  );
}

function overturnedText({ count, of, share, interval }: Overturned, what: string): string {
  if (share === undefined) return '';
  return `${countOf({ passed: count, of })} ${what}: ${percent(share, of)} (${range(interval, of)})`;
}

function renderDisagreements({ disagreements }: Calibration): string {
  const [first] = disagreements;
  const rows = disagreements.map((disagreement) => {
    const [name, answers] = ratedRow(disagreement);
    return [name, disagreement.automatic ? 'passed' : 'failed', answers];
  });
  const example = first && `sparring show ${first.runId} ${first.scenario} --replicate ${first.replicate}`;
  return lines(section('Disagreements', rows), example && paint('dim', `  Read one with: ${example}`));
}

/** What `simulated-users` prints. */
export function renderSimulatedUser(realism: Realism, run: RunManifest): string {
  const { name, model = 'rules', version } = run.simulated_user ?? {};
  return paragraphs(
    lines(
      realismHeadline(realism),
      paint('dim', `${name} (${model}), version ${version}, on suite ${run.suite_digest}`),
    ),
    renderRejected(realism),
    !realism.validated && `Next: ${realismNextStep(realism, run)}`,
  );
}

function realismHeadline(realism: Realism): string {
  const { validated, sampled, minimum, confidence } = realism;
  const verdict = validated ? paint('green', 'Validated') : paint('yellow', 'Not validated');
  if (sampled === 0) return `${verdict}: no conversation of this simulated user on this suite has been rated.`;
  const stricter = ` The sample was enlarged after a rejection, so the bound is taken at ${finePercent(confidence)} confidence.`;
  const history = confidence > 0.95 ? stricter : '';
  return `${verdict}: ${realismText(realism)} against a minimum of ${finePercent(minimum)}.${history}`;
}

function renderRejected({ rejected }: Realism): string {
  return section('Rated unrealistic', rejected.map(ratedRow));
}

function ratedRow({ scenario, replicate, labels }: RatedConversation): [string, string] {
  const answers = labels.map(
    ({ rater, passed, note }) => `${rater} ${passed ? 'yes' : 'no'}${note ? ` (${note})` : ''}`,
  );
  return [`${scenario}${replicate > 0 ? ` #${replicate}` : ''}`, shorten(answers.join(', '), 160)];
}
