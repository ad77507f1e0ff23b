import { countOf, duration, percent, range, ratioText, signedPoints, signedRange } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { describeMove } from '../../record/reported-models.ts';
import { counted, grouped } from '../../util/text.ts';
import { changeRows, costText, ratioRange } from '../compare/index.ts';
import { renderTrust } from '../labels/index.ts';
import { renderTrustWarnings } from '../summary/index.ts';
import type { Figures, GateDecision, RuleResult } from './finding.ts';
import type { GateReport } from './gate.ts';

const STYLES = { PASS: 'green', FAIL: 'red', INSUFFICIENT_EVIDENCE: 'yellow' } as const;
const WAIVED =
  'require_validated_evaluators is false: this was decided without validating the simulated user or the verdicts.';

/** `afterSummary` leaves out what the run's summary has just said. */
export function renderGate(report: GateReport, { afterSummary = false } = {}): string {
  const { decision, runId, baseline, rules, nextSteps } = report;
  const passing = countOf({ passed: rules.filter((rule) => rule.decision === 'PASS').length, of: rules.length });
  const explanations = rules.flatMap((rule) => rule.explanations);
  const floor = floorText(report);
  const steps = nextSteps.map((step) => [step]);
  const why = new Map(explanations.map(({ code, detail }) => [code + detail, [code, detail]]));
  return paragraphs(
    lines(
      `${paint('bold', 'Gate:')} ${painted(decision)}. Rules passed: ${passing}.`,
      paint('dim', `run ${runId}${baseline ? ` against ${baseline}` : ''}`),
      ...listGateCaveats(report).map((caveat) => paint('yellow', caveat)),
      !(afterSummary && renderTrustWarnings(report)) && renderTrust(report),
      floor && paint('dim', floor),
    ),
    lines(...rules.map(renderRule)),
    section('Changed since the baseline', changeRows(report.changes)),
    section('Why', [...why.values()], Infinity),
    section('Next', steps, Infinity),
  );
}

/** Why the decision says less than it seems to. */
export function listGateCaveats({ requireValidatedEvaluators, relaxed, movedModels }: GateReport): string[] {
  return [
    ...(requireValidatedEvaluators ? [] : [WAIVED]),
    ...relaxed.map((change) => `Relaxed since the baseline: ${change}.`),
    ...movedModels.map(describeMove),
  ];
}

/** The report as `--json` prints it. */
export function withSentences(report: GateReport): GateReport & { rules: { sentence: string }[] } {
  return { ...report, rules: report.rules.map((rule) => ({ ...rule, sentence: describeRule(rule, report) })) };
}

/** All that bears on one rule, for reports that list the rules alone. */
export function describeRule({ figures, explanations }: RuleResult, report: GateReport): string {
  const details = explanations.flatMap(({ detail, nextStep }) => [detail, nextStep.replace(/\.?$/, '.')]);
  const notes = [figures && `${figuresText(figures)}.`, !report.requireValidatedEvaluators && WAIVED, ...details];
  return notes.filter(Boolean).join(' ');
}

export function figuresText(figures: Figures): string {
  const { value, interval, bounds, scenarios, count, flips, unscored, failures } = figures;
  if (failures !== undefined) return failuresText(figures);
  if (figures.unit) return amountText(figures);
  if (flips && scenarios === 0) return 'no scenario is scored in both runs';
  const size = count?.of ?? scenarios;
  const spanOf = (span: Figures['interval']): string => (flips ? signedRange : range)(span, size);
  const estimate = flips
    ? `gained ${flips.gained} and lost ${flips.lost} of ${counted(scenarios, 'scenario')}: ${signedPoints(value, size)} points`
    : `${count ? countOf(count) : `over ${counted(scenarios, 'scenario')}`}: ${percent(value, size)}`;
  const caveats = [
    unscored > 0 && `${spanOf(bounds)} with the ${unscored} unscored`,
    flips && flips.unpaired > 0 && `${counted(flips.unpaired, 'scenario')} not paired`,
  ];
  return [`${estimate}, 95% interval ${spanOf(interval)}`, ...caveats].filter(Boolean).join('; ');
}

/** In JSON, and so in the viewer, a bound that is infinite is null. */
function amountText({ value, interval, scenarios, unit, amounts }: Figures): string {
  const format = unit === 'ms' ? duration : costText;
  const [low, high] = interval;
  const over = `over ${counted(scenarios, 'scenario')}`;
  const hasInterval = low > 0 || Number.isFinite(high);
  if (amounts) {
    const ratio = amounts.base > 0 ? `, ${ratioText(value)}` : '';
    return `${over}: ${format(amounts.base)} → ${format(amounts.candidate)}${ratio}${hasInterval ? `, 95% interval ${ratioRange(interval)}` : ''}`;
  }
  const span = `${format(low)} ${Number.isFinite(high) ? `to ${format(high)}` : 'or more'}`;
  return `${over}: ${format(value)}${hasInterval ? `, 95% interval ${span}` : ''}`;
}

function renderRule({ rule, decision, onFigures, reasons, figures }: RuleResult): string {
  const withheld = onFigures === decision ? '' : ` (${onFigures} on the figures alone)`;
  return lines(
    `${painted(decision)}  ${rule}`,
    figures && `  ${figuresText(figures)}`,
    reasons.length > 0 && paint('dim', `  ${reasons.join(', ')}${withheld}`),
  );
}

function painted(decision: GateDecision): string {
  return paint(STYLES[decision], decision);
}

function floorText({ rules }: GateReport): string | undefined {
  const floors = rules.flatMap(({ figures }) => figures?.noiseFloor ?? []);
  const [floor] = floors.sort((a, b) => b.scenarios - a.scenarios);
  if (floor) return `Noise floor: ${counted(Number(floor.scenarios.toFixed(1)), 'scenario')}, from ${floor.file}.`;
  const hasCompletion = rules.some(({ metric, figures }) => metric === 'completion' && figures);
  return hasCompletion ? 'No noise floor is stored for this setup. Measure one with: sparring noise' : undefined;
}

/** The figures of a `max_failures` rule. A sample with no failure does not prove a rate of zero, so this states the bound. */
function failuresText({ failures = 0, count, bounds, unscored }: Figures): string {
  const seen = `${counted(failures, 'failure')} in ${counted(count?.of ?? 0, 'conversation')}`;
  const open = unscored > 0 ? `, and ${grouped(unscored)} unscored` : '';
  const limit = Math.ceil((1 - bounds[0]) * 1000) / 10;
  return `${seen}${open}${limit < 100 ? `, which rules out a failure rate above ${limit}%` : ''}`;
}
