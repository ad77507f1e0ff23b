import { InputError } from '../../base/errors.ts';
import { counted } from '../../base/text.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { openBase } from '../comparison/choose.ts';
import type { Comparable } from '../comparison/side.ts';
import { evaluatorsOf } from '../criterion.ts';
import { realismOf } from '../realism.ts';
import { type Trust, trustOf } from '../trust.ts';
import { findChange } from './change.ts';
import { calibrationReasons, partialBaseline, partialReasons, realismReasons, unmeasurableOn } from './conditions.ts';
import { type Figures, type Finding, type GateDecision, type Reason, type ReasonCode, undecided } from './finding.ts';
import { findLevel, tooFewReplicates } from './level.ts';
import { concerns, type Metric, metricOf } from './metric.ts';
import { type LoadedRelease, loadRelease, refuseUnknownNames, standardsOf } from './read-release.ts';
import type { Release, Rule } from './release.ts';

const LIMITS = ['at_least', 'at_most', 'no_worse_than_baseline_by'] as const;
/** Their next step makes sense only beside the rule's name. */
const OF_ONE_RULE = new Set<ReasonCode>(['interval_too_wide', 'suite_too_small', 'nothing_to_measure']);

type Limit = (typeof LIMITS)[number];

/** One limit of one rule. */
export interface RuleResult {
  /** Such as "completion on refunds at least 70%". */
  rule: string;
  metric: Rule['metric'];
  limit: { kind: Limit; share: number };
  decision: GateDecision;
  /** What the figures alone would decide. */
  onFigures: GateDecision;
  reasons: ReasonCode[];
  figures?: Figures;
  explanations: Reason[];
}

export interface GateReport extends Trust {
  decision: GateDecision;
  reasons: ReasonCode[];
  nextSteps: string[];
  runId: string;
  /** A run's id, or a file. */
  baseline?: string;
  requireValidatedEvaluators: boolean;
  rules: RuleResult[];
}

export interface GateOptions {
  /** A file, or what one would hold. The default is the project's release.yaml. */
  release?: string | Release;
  /** A run or a baseline file, or the name of one. */
  baseline?: string | Comparable;
}

/** PASS only on evidence that every rule holds, and FAIL only on evidence that one does not. */
export async function gateRun(run: StoredRun, options: GateOptions = {}): Promise<GateReport> {
  const release = await loadRelease(run.root, options.release);
  return decideRelease(run, release, baselineFor(run.root, release, options.baseline));
}

export function baselineFor(root: string, release: Release, given?: string | Comparable): Comparable | undefined {
  const baseline = given ?? release.baseline;
  return typeof baseline === 'string' ? openBase(baseline, root) : baseline;
}

export function decideRelease(run: StoredRun, release: LoadedRelease, baseline?: Comparable): GateReport {
  refuseUngateable(run, release);
  const { require_validated_evaluators: requireValidatedEvaluators = true } = release;
  const doubtsAbout = requireValidatedEvaluators ? doubtsOn(run, release) : (): Reason[] => [];
  const rules = release.rules.flatMap((rule) => {
    const metric = metricOf(run, rule);
    return LIMITS.flatMap((kind) => {
      const share = rule[kind];
      if (share === undefined) return [];
      const limit = { kind, share };
      const isRelative = kind === 'no_worse_than_baseline_by';
      const partial = [...partialReasons(run.manifest), ...(isRelative ? partialBaseline(run, baseline) : [])];
      const outcome = ruling(find(run, rule, metric, limit, baseline), doubtsAbout(metric), partial);
      return { rule: `${metric.name} ${limitText(limit)}`, metric: rule.metric, limit, ...outcome };
    });
  });
  const some = (decision: GateDecision): RuleResult[] => rules.filter((rule) => rule.decision === decision);
  const reasons = [...some('FAIL'), ...some('INSUFFICIENT_EVIDENCE')].flatMap(({ rule, explanations }) =>
    explanations.map(({ code, nextStep }) => ({
      code,
      step: OF_ONE_RULE.has(code) ? `${rule}: ${nextStep}` : nextStep,
    })),
  );
  return {
    decision:
      some('FAIL').length > 0 ? 'FAIL' : some('PASS').length === rules.length ? 'PASS' : 'INSUFFICIENT_EVIDENCE',
    reasons: [...new Set(reasons.map(({ code }) => code))],
    nextSteps: [...new Set(reasons.map(({ step }) => step))],
    runId: run.id,
    baseline: baseline instanceof StoredRun ? baseline.id : baseline?.file,
    requireValidatedEvaluators,
    rules,
    ...trustOf(run),
  };
}

function refuseUngateable(run: StoredRun, release: LoadedRelease): void {
  const { id, purpose, selection, planned } = run.manifest;
  if (purpose) throw new InputError(`${id} was made for "${purpose}", so it is not a measurement to gate.`);
  // A part of the suite may lack a name that the whole has.
  if (selection || run.results().length < planned) return;
  const tag = [...run.scenarios().values()].flatMap(({ scenario }) => scenario.tags);
  refuseUnknownNames(release, { check: [...evaluatorsOf(run).checks.keys()], tag });
}

/** Gives the reasons why a metric of this run cannot be believed, whatever it says. */
function doubtsOn(run: StoredRun, release: Release): (metric: Metric) => Reason[] {
  const { minimumRealism, minimumKappa } = standardsOf(release);
  const aboutUser = realismReasons(run, run.manifest.simulated_user && realismOf(run, minimumRealism));
  const aboutVerdict = calibrationReasons(run, minimumKappa);
  return ({ criteria }) => [...aboutUser, ...criteria.flatMap(aboutVerdict)];
}

function find(run: StoredRun, rule: Rule, metric: Metric, limit: RuleResult['limit'], baseline?: Comparable): Finding {
  const { replicates, selection } = run.manifest;
  if (selection?.by_outcome) {
    const detail = 'These scenarios were picked for how they did before, so their figures are biased.';
    return undecided('selected_by_outcome', detail, 'Run the whole suite.');
  }
  const unmeasurable = unmeasurableOn(run, rule);
  if (unmeasurable) return unmeasurable;
  if (replicates < metric.k) return tooFewReplicates(metric.k, replicates);
  const { kind, share } = limit;
  const only = concerns(run, rule);
  if (kind === 'no_worse_than_baseline_by') return findChange(run, metric, only, { baseline, margin: share });
  return findLevel(run, metric, only, { kind, share });
}

/** Doubts about the instrument withhold either decision. A partial run withholds only a pass. */
function ruling(found: Finding, doubts: Reason[], partial: Reason[]): Omit<RuleResult, 'rule' | 'metric' | 'limit'> {
  const fails = found.decision === 'FAIL' && doubts.length === 0;
  const explanations = fails
    ? found.reasons
    : [...doubts, ...partial, ...(found.decision === 'FAIL' ? [] : found.reasons)];
  return {
    decision: fails ? 'FAIL' : explanations.length === 0 ? 'PASS' : 'INSUFFICIENT_EVIDENCE',
    onFigures: found.decision,
    reasons: [...new Set(explanations.map(({ code }) => code))],
    figures: found.figures,
    explanations,
  };
}

function limitText({ kind, share }: RuleResult['limit']): string {
  const amount = Number((share * 100).toPrecision(10));
  if (kind === 'no_worse_than_baseline_by') return `no worse than the baseline by ${counted(amount, 'point')}`;
  return `${kind.replace('_', ' ')} ${amount}%`;
}
