import { countOf, percent, range } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { showCommand } from '../metrics/index.ts';
import { realismNextStep } from './advice.ts';
import type { Calibration, Overturned } from './calibration.ts';
import type { LabelExport } from './export.ts';
import type { LabelImport } from './import.ts';
import type { Realism } from './realism.ts';
import { atWorstText, correctionText, finePercent, kappaText, raterKappaText, realismText } from './render-trust.ts';
import type { RatedConversation, RaterDisagreement, Settled, Settlement } from './settlements.ts';
import type { LabelStatus } from './status.ts';
import type { Label } from './store.ts';

const MAX_LISTED = 60;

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

export function renderImport(imported: LabelImport): string {
  const { added, changed, replaced, unchanged, blank, notes, raters, criteria } = imported;
  const kept = notes > 0 && `Kept ${counted(notes, 'note')} from rows with no answer.`;
  if (raters.length === 0)
    return lines(paint('yellow', 'No label was imported: no row has an answer under "passed".'), kept);
  const counts = `${counted(added, 'label')} added, ${changed} changed, ${unchanged} already there`;
  return lines(
    `${counts}${blank > 0 ? `, ${counted(blank, 'row')} left blank` : ''}.`,
    kept,
    section(
      'These were replaced',
      replaced.map((label) => [label.id, answerText(label)]),
      Infinity,
    ),
    paint('dim', `On ${criteria.join(', ')}, by ${raters.join(', ')}. Commit labels/. See: sparring labels status`),
  );
}

export function renderSettled({ settlement, replaced, ...place }: Settled): string {
  return lines(
    `${placeText(place)} is ${settlement ? settlementText(settlement) : 'open'}.`,
    replaced && `Before, it was ${settlementText(replaced)}.`,
    paint('dim', 'Commit labels/. See: sparring labels status'),
  );
}

export function renderLabelStatus({ runId, realism, calibrations }: LabelStatus): string {
  const stale = ({ coversRun }: { coversRun?: boolean }): string | false =>
    coversRun === false && paint('dim', `This does not apply to ${runId}, whose suite or instrument differs.`);
  const parts = [
    ...realism.map((entry) =>
      lines(`${paint('bold', 'Realism.')} ${realismHeadline(entry)}`, stale(entry) || renderRealismLabels(entry)),
    ),
    ...calibrations.map((entry) =>
      lines(
        `${paint('bold', `Calibration of ${entry.criterion}.`)} ${entry.sentence}`,
        stale(entry),
        renderFigures(entry),
        entry.coversRun !== false && lines(renderRaterDisagreements(entry), renderDisagreements(entry)),
      ),
    ),
  ];
  return paragraphs(...parts) || 'There are no labels yet. Start with: sparring labels export latest --out sheet.csv';
}

function renderFigures(calibration: Calibration): string {
  const { labelled, sampled, tied, settled, raters, agreement, corrections } = calibration;
  const progress = `${countOf({ passed: labelled, of: sampled })} by ${counted(raters, 'rater')}`;
  // Where the raters disagree, these would count only the conversations on which they happened to agree.
  const ofVerdict = (text: string): string => (calibration.standing === 'raters_disagree' ? '' : text);
  const rows = [
    [
      'Labelled',
      `${progress}${settled > 0 ? `, ${settled} of them settled` : ''}${tied > 0 ? `, and ${tied} tied` : ''}`,
    ],
    [
      'Kappa with the raters',
      ofVerdict([kappaText(agreement), atWorstText(calibration)].filter(Boolean).join(', or ')),
    ],
    ['Kappa among raters', raterKappaText(calibration)],
    ['Over-acceptance', ofVerdict(overturnedText(calibration.overAcceptance, 'passes rejected'))],
    ['Over-rejection', ofVerdict(overturnedText(calibration.overRejection, 'failures accepted'))],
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

/** The open ones come first. It gives no verdict, so that whoever settles them is not led by it. */
function renderRaterDisagreements({ raterDisagreements }: { raterDisagreements: RaterDisagreement[] }): string {
  const listed = raterDisagreements.toSorted((a, b) => Number(a.settled) - Number(b.settled));
  const rows = listed.map(({ id, labels, settled, settlement, ...place }) => {
    const outcome = settlement && `${settled ? '' : 'before the latest answer, '}${settlementText(settlement)}`;
    return [placeText(place), id, settled ? 'settled' : 'open', [...labels.map(answerText), outcome ?? '']];
  });
  const open = listed.find(({ settled }) => !settled);
  return lines(
    section(`Raters differ on ${rows.length}`, rows, MAX_LISTED),
    open &&
      paint(
        'dim',
        `  Settle them in the viewer's Label tab, or with: sparring labels settle ${open.id} yes|no --rater NAME`,
      ),
  );
}

function settlementText({ passed, by, note }: Settlement): string {
  return `settled as ${passed ? 'yes' : 'no'} by ${by}${noteText(note)}`;
}

function renderDisagreements({ disagreements, raterDisagreements }: Calibration): string {
  const settled = new Map(raterDisagreements.map(({ id, settled, settlement }) => [id, settled && settlement]));
  const [first] = disagreements;
  const rows = disagreements.map((disagreement) => {
    const [name, answers] = ratedRow(disagreement);
    const settlement = settled.get(disagreement.id);
    return [name, disagreement.automatic ? 'passed' : 'failed', settlement ? settlementText(settlement) : answers];
  });
  const example = first && showCommand(first.runId, first);
  return lines(section('Disagreements', rows), example && paint('dim', `  Read one with: ${example}`));
}

/** What `simulated-users` prints. */
export function renderSimulatedUser(realism: Realism, run: StoredRun): string {
  const { name, model = 'rules', version } = run.manifest.simulated_user ?? {};
  return paragraphs(
    lines(
      realismHeadline(realism),
      paint('dim', `${name} (${model}), version ${version}, on suite ${run.manifest.suite_digest}`),
    ),
    renderRealismLabels(realism),
    !realism.validated && `Next: ${realismNextStep(realism, run)}`,
  );
}

function realismHeadline(realism: Realism): string {
  return realismSentence(realism, (verdict) => paint(realism.validated ? 'green' : 'yellow', verdict));
}

export function realismSentence(realism: Realism, style: (verdict: string) => string = String): string {
  const { validated, sampled, minimum, tries, confidence } = realism;
  const verdict = style(validated ? 'Validated' : 'Not validated');
  if (sampled === 0) return `${verdict}: no conversation of this simulated user on this suite has been rated.`;
  const stricter = ` The sample was enlarged after a rejection, so the bound is taken at ${finePercent(confidence)} confidence.`;
  return `${verdict}: ${realismText(realism)} against a minimum of ${finePercent(minimum)}.${tries > 1 ? stricter : ''}`;
}

function renderRealismLabels(realism: Realism): string {
  return lines(section('Rated unrealistic', realism.rejected.map(ratedRow)), renderRaterDisagreements(realism));
}

function ratedRow(rated: RatedConversation): [string, string] {
  return [placeText(rated), shorten(rated.labels.map(answerText).join(', '), 160)];
}

export function placeText({ scenario, replicate }: Pick<RatedConversation, 'scenario' | 'replicate'>): string {
  return `${scenario}${replicate > 0 ? ` #${replicate}` : ''}`;
}

function answerText({ rater, passed, note }: Omit<Label, 'id'>): string {
  return `${rater} ${passed ? 'yes' : 'no'}${noteText(note)}`;
}

function noteText(note: string | undefined): string {
  return note ? ` (${note.replace(/\s+/g, ' ')})` : '';
}
