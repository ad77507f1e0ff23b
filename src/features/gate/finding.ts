import { type Interval, Z_95 } from '../../stats/interval.ts';
import type { Tally } from '../../stats/rate.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import type { Floor } from '../compare/index.ts';
import { mayResumeHelp } from '../summary/index.ts';
import type { Limit, Unit } from './limits.ts';
import type { Rule } from './release.ts';

export type GateDecision = 'PASS' | 'FAIL' | 'INSUFFICIENT_EVIDENCE';

/** docs/reference/release.md#reason-codes explains each. */
export type ReasonCode =
  | 'below_minimum'
  | 'above_maximum'
  | 'worse_than_baseline'
  | 'too_many_failures'
  | 'critical_check_broken'
  | 'critical_check_undecided'
  | 'suite_changed'
  | 'outdated_run'
  | 'simulated_user_not_validated'
  | 'evaluator_not_calibrated'
  | 'kappa_below_minimum'
  | 'raters_disagree'
  | 'interval_too_wide'
  | 'suite_too_small'
  | 'within_noise_floor'
  | 'unscored_conversations'
  | 'nothing_to_measure'
  | 'not_measured'
  | 'too_few_replicates'
  | 'no_baseline'
  | 'baseline_not_comparable'
  | 'filtered_run'
  | 'stopped_early'
  | 'selected_by_outcome';

export interface Reason {
  code: ReasonCode;
  detail: string;
  nextStep: string;
}

export interface Figures {
  /** A share, or against a baseline the difference of two. Of the scored conversations. */
  value: number;
  interval: Interval;
  /** The interval, widened to cover any outcome of the unscored conversations. The rule goes by this. */
  bounds: Interval;
  scenarios: number;
  /** Conversations. Absent for pass^k and against a baseline. */
  count?: Tally;
  /** Scenarios, against a baseline. */
  flips?: { gained: number; lost: number; p: number; unpaired: number };
  unscored: number;
  /** For `max_failures`: the conversations that broke the check. */
  failures?: number;
  noiseFloor?: Floor;
  /** For cost and latency. The value is then an amount, or against a baseline the ratio of `amounts`. */
  unit?: Unit;
  amounts?: { base: number; candidate: number };
}

/** What the figures alone say of one limit. */
export interface RuleFinding {
  decision: GateDecision;
  reasons: Reason[];
  figures?: Figures;
}

/** One limit of one rule, or a requirement of every release that this one does not meet. */
export interface RuleResult {
  /** Such as "completion on refunds at least 70%". */
  rule: string;
  metric: Rule['metric'] | 'critical_checks' | 'current_run' | 'same_suite';
  limit?: Limit;
  decision: GateDecision;
  /** What the figures alone would decide. */
  onFigures: GateDecision;
  reasons: ReasonCode[];
  figures?: Figures;
  explanations: Reason[];
}

/** `doubts`, about the simulated user or an evaluator, prevent both PASS and FAIL. A `partial` run prevents only PASS. */
export function decideRule(
  named: Pick<RuleResult, 'rule' | 'metric' | 'limit'>,
  { decision, reasons, figures }: RuleFinding,
  doubts: Reason[] = [],
  partial: Reason[] = [],
): RuleResult {
  const fails = decision === 'FAIL' && doubts.length === 0;
  const explanations = fails ? reasons : [...doubts, ...partial, ...(decision === 'FAIL' ? [] : reasons)];
  return {
    ...named,
    decision: fails || explanations.length === 0 ? decision : 'INSUFFICIENT_EVIDENCE',
    onFigures: decision,
    reasons: [...new Set(explanations.map(({ code }) => code))],
    figures,
    explanations,
  };
}

export function insufficient(code: ReasonCode, detail: string, nextStep: string, figures?: Figures): RuleFinding {
  return { decision: 'INSUFFICIENT_EVIDENCE', reasons: [{ code, detail, nextStep }], figures };
}

export function failing(code: ReasonCode, detail: string, nextStep: string, figures?: Figures): RuleFinding {
  return { decision: 'FAIL', reasons: [{ code, detail, nextStep }], figures };
}

export function unexercisedFinding(detail: string): RuleFinding {
  return insufficient('nothing_to_measure', detail, 'Add scenarios that exercise it, or remove the rule.');
}

export function unscoredFinding(run: StoredRun, figures?: Figures): RuleFinding {
  const detail = `${figures ? counted(figures.unscored, 'unscored conversation') : 'Unscored conversations'} could change the decision.`;
  const nextStep = stepToScore(run);
  return insufficient('unscored_conversations', detail, nextStep, figures);
}

function stepToScore(run: StoredRun): string {
  if (run.manifest.imported_from)
    return `Score it by the project's checks and rubrics: sparring runs rescore ${run.id}`;
  return mayResumeHelp(run)
    ? `Finish the run: sparring run --resume ${run.id}`
    : `Read why they are unscored, and put that right: sparring show ${run.id}`;
}

export function noisyFinding(figures: Figures): RuleFinding {
  const detail = 'The result is no further from the limit than identical runs have been from each other.';
  const nextStep = 'Add replicates, or make the agent vary less. See what varies: sparring noise';
  return insufficient('within_noise_floor', detail, nextStep, figures);
}

/** Undefined unless a flawless result still leaves the interval wider than `room`. */
export function tooSmallFinding(room: number, flawless: string, figures: Figures): RuleFinding | undefined {
  // With no miss in n scenarios, both Wilson's and Tango's intervals reach z² / (n + z²).
  const reach = Z_95 ** 2 / (figures.scenarios + Z_95 ** 2);
  if (reach <= room) return undefined;
  const size = counted(figures.scenarios, 'scenario');
  const detail = `This rule cannot pass on ${size}: ${flawless} would still leave ${(reach * 100).toFixed(1)} points of doubt.`;
  const nextStep =
    room > 0
      ? `Give it at least ${counted(Math.ceil(Z_95 ** 2 / room - Z_95 ** 2), 'scenario')}, or loosen the rule.`
      : 'No suite is large enough for a rule that leaves no room. Loosen it.';
  return insufficient('suite_too_small', detail, nextStep, figures);
}

/** `lead` is by how much the estimate satisfies the limit, and `reach` how far the interval goes toward it. */
export function tooWideFinding(lead: number, reach: number, figures: Figures): RuleFinding {
  const needed = Math.max(figures.scenarios + 1, Math.ceil(figures.scenarios * (reach / lead) ** 2));
  const outlook = needed < 1e6 ? ` At this result, about ${counted(needed, 'scenario')} in all would settle it.` : '';
  const nextStep =
    lead > 0 ? `Add scenarios.${outlook}` : 'The estimate itself does not clear the limit. Improve the agent.';
  return insufficient('interval_too_wide', 'The interval lies on both sides of the limit.', nextStep, figures);
}
