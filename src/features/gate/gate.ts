import { buildCriteria } from '../../judge/criteria.ts';
import type { Project } from '../../project/project.ts';
import { type ModelMove, movedModels } from '../../record/reported-models.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { type Comparable, openBase, type ScenarioChange } from '../compare/index.ts';
import { readTrust, realismOf, type Trust } from '../labels/index.ts';
import { findEvaluators } from '../metrics/index.ts';
import { findAmountChange } from './amount-change.ts';
import { findAmount } from './amount-level.ts';
import { findChange } from './change.ts';
import {
  calibrationReasons,
  checkRequirements,
  partialBaseline,
  partialReasons,
  realismReasons,
  unmeasurableOn,
} from './conditions.ts';
import type { RuleResult } from './finding.ts';
import {
  decideRule,
  type GateDecision,
  insufficient,
  type Reason,
  type ReasonCode,
  type RuleFinding,
} from './finding.ts';
import { whatChangedSince } from './freshness.ts';
import { findFailures, findLevel, tooFewReplicates } from './level.ts';
import { type Limit, limitText, listAmountLimits, listShareLimits } from './limits.ts';
import { type AmountMetric, type Metric, resolveMetric } from './metric.ts';
import { type LoadedRelease, loadRelease, refuseUnknownNames, resolveStandards } from './read-release.ts';
import { relaxationsSince } from './relaxations.ts';
import type { Release, Rule } from './release.ts';

/** Their next step makes sense only beside the rule's name. */
const OF_ONE_RULE = new Set<ReasonCode>(['interval_too_wide', 'suite_too_small', 'nothing_to_measure']);

export interface GateReport extends Trust {
  decision: GateDecision;
  reasons: ReasonCode[];
  nextSteps: string[];
  runId: string;
  /** A run's id, or a file. */
  baseline?: string;
  requireValidatedEvaluators: boolean;
  rules: RuleResult[];
  /** How the project differs from what the run measured. */
  outdated: readonly string[];
  /** How the release file asks less than it did when the baseline was saved. */
  relaxed: string[];
  /** The scenarios that are not as in the baseline. */
  changes: ScenarioChange[];
  movedModels: ModelMove[];
}

export interface GateOptions {
  /** A file, or what one would hold. The default is the project's release.yaml. */
  release?: string | Release;
  /** A run or a baseline file, or the name of one. */
  baseline?: string | Comparable;
}

export function baselineFor(root: string, release: Release, given?: string | Comparable): Comparable | undefined {
  const baseline = given ?? release.baseline;
  return typeof baseline === 'string' ? openBase(baseline, root) : baseline;
}

/** `outdated` says what has changed in the project since the run. */
export function decideRelease(
  run: StoredRun,
  release: LoadedRelease,
  baseline?: Comparable,
  outdated: readonly string[] = [],
): GateReport {
  refuseUngateable(run, release);
  const { require_validated_evaluators: requireValidatedEvaluators = true } = release;
  const doubtsAbout = requireValidatedEvaluators ? doubtsOn(run, release) : (): Reason[] => [];
  const written = release.rules.flatMap((rule) => {
    const metric = resolveMetric(run, rule);
    const obstacle = findObstacle(run, rule, metric);
    return listTests(run, metric, rule, baseline).map(({ limit, find }): RuleResult => {
      const isRelative = limit.kind === 'no_worse_than_baseline_by' || limit.kind === 'max_rise';
      const partial = [...partialReasons(run.manifest), ...(isRelative ? partialBaseline(run, baseline) : [])];
      const found = obstacle ?? withoutEarlyAdvice(find(), run);
      const named = { rule: `${metric.name} ${limitText(limit)}`, metric: rule.metric, limit };
      return decideRule(named, found, doubtsAbout('unit' in metric ? [] : metric.criteria), partial);
    });
  });
  const { unmet, changes } = checkRequirements(run, baseline, outdated);
  const rules = [...unmet, ...written];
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
    outdated,
    relaxed: relaxationsSince(baseline, release, run),
    changes,
    movedModels: movedModels(
      (baseline instanceof StoredRun ? baseline.manifest : baseline)?.reported_models,
      run.manifest.reported_models,
    ),
    ...readTrust(run, resolveStandards(release).minimumKappa),
  };
}

/** Whether a suite is too small shows only once all of it has run. */
function withoutEarlyAdvice(finding: RuleFinding, run: StoredRun): RuleFinding {
  const isUnfinished = run.results().length < run.manifest.planned;
  if (!isUnfinished || !finding.reasons.some(({ code }) => code === 'unscored_conversations')) return finding;
  const reasons = finding.reasons.filter(({ code }) => code !== 'interval_too_wide' && code !== 'suite_too_small');
  return { ...finding, reasons };
}

function refuseUngateable(run: StoredRun, release: LoadedRelease): void {
  const { id, purpose, selection, planned } = run.manifest;
  if (purpose) throw new InputError(`${id} was made for "${purpose}", so it is not a measurement to gate.`);
  // A part of the suite may lack a name that the whole has.
  if (selection || run.results().length < planned) return;
  const tag = [...run.scenarios().values()].flatMap(({ scenario }) => scenario.tags);
  refuseUnknownNames(release, { check: [...findEvaluators(run).checks.keys()], tag });
}

/** Gives the reasons why a metric of this run cannot be believed, from the verdicts that it rests on, whatever it says. */
function doubtsOn(run: StoredRun, release: Release): (criteria: string[]) => Reason[] {
  const { minimumRealism, minimumKappa } = resolveStandards(release);
  const aboutUser = realismReasons(run, run.manifest.simulated_user && realismOf(run, minimumRealism));
  const aboutVerdict = calibrationReasons(run, minimumKappa);
  return (criteria) => [...aboutUser, ...criteria.flatMap(aboutVerdict)];
}

/** Why the run's figures cannot decide a rule, whatever its limits. */
function findObstacle(run: StoredRun, rule: Rule, metric: Metric | AmountMetric): RuleFinding | undefined {
  const { replicates, selection } = run.manifest;
  if (selection?.by_outcome) {
    const detail = 'These scenarios were picked for how they did before, so their figures are biased.';
    return insufficient('selected_by_outcome', detail, 'Run the whole suite.');
  }
  const unmeasurable = unmeasurableOn(run, rule);
  if (unmeasurable) return unmeasurable;
  return 'k' in metric && replicates < metric.k ? tooFewReplicates(metric.k, replicates) : undefined;
}

/** Each limit of a rule, with the way to compare the figures with it. */
function listTests(
  run: StoredRun,
  metric: Metric | AmountMetric,
  rule: Rule,
  baseline?: Comparable,
): { limit: Limit; find(this: void): RuleFinding }[] {
  if ('unit' in metric)
    return listAmountLimits(rule).map((limit) => ({
      limit,
      find: () =>
        limit.kind === 'max_amount'
          ? findAmount(run, metric, limit.amount)
          : findAmountChange(run, metric, limit.rise, baseline),
    }));
  return listShareLimits(rule).map((limit) => ({
    limit,
    find() {
      if (limit.kind === 'max_failures') return findFailures(run, metric, limit.count);
      if (limit.kind === 'no_worse_than_baseline_by') return findChange(run, metric, limit.share, baseline);
      return findLevel(run, metric, limit);
    },
  }));
}

export interface GateRunOptions extends GateOptions {
  /**
   * The project, or its file, that must not have changed since the run. The default is the one in the run's folder.
   * False decides the run as it was stored.
   */
  project?: string | Project | false;
}

/** PASS only on evidence that every rule holds for the project as it is now, and FAIL only on evidence that one does not. */
export async function gateRun(run: StoredRun, { project, ...options }: GateRunOptions = {}): Promise<GateReport> {
  const release = await loadRelease(run.root, options.release);
  const baseline = baselineFor(run.root, release, options.baseline);
  return decideRelease(run, release, baseline, project === false ? [] : await whatChangedSince(run, release, project));
}

/** Reads the rules and the baseline before a run, so that a mistake in them costs no model call. */
export async function prepareGate(project: Project, options: GateOptions): Promise<(run: StoredRun) => GateReport> {
  const { root, suite, settings, rules } = project;
  const release = await loadRelease(root, options.release);
  const scenarios = suite.entries.map(({ scenario }) => scenario);
  const checks = scenarios.flatMap((scenario) => [
    ...scenario.constraints.filter(({ checker }) => checker !== undefined),
    ...buildCriteria(scenario, settings.rubrics ?? []),
  ]);
  refuseUnknownNames(release, {
    check: [...checks, ...(rules.everyConversation ?? [])].map(({ id }) => id),
    tag: scenarios.flatMap(({ tags }) => tags),
  });
  const baseline = baselineFor(root, release, options.baseline);
  return (run) => decideRelease(run, release, baseline);
}
