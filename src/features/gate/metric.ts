import { buildCriteria } from '../../judge/criteria.ts';
import { isAgentFailure } from '../../record/ending.ts';
import type { Outcome } from '../../record/verdict.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { OutcomeOf } from '../compare/index.ts';
import {
  checkCriterion,
  describeTurnMetric,
  findEvaluators,
  outcomeOf as outcomeOn,
  type TurnMetric,
  turnMetric,
} from '../metrics/index.ts';
import { type AmountRule, isAmountRule, UNITS, type Unit } from './limits.ts';
import type { Rule } from './release.ts';

const OUTCOMES: Record<Outcome, boolean | null | undefined> = {
  pass: true,
  fail: false,
  undecided: null,
  not_exercised: undefined,
};

interface Subject {
  name: string;
  /** Whether it is about a scenario. An unscored conversation of any other does not count against it. */
  concerns(this: void, scenario: string): boolean;
}

/** What a rule on cost or latency measures. */
export interface AmountMetric extends Subject {
  unit: Unit;
  /** Without it, the mean. */
  quantile?: number;
}

/** What a rule on a share counts. */
export interface Metric extends Subject {
  /** True where the thing that is counted happened. */
  outcomeOf: OutcomeOf;
  /** The verdicts that it rests on. */
  criteria: string[];
  /** The id of the check that it is about. */
  check?: string;
  /** Above 1 for pass^k. */
  k: number;
  isLowerBetter?: boolean;
  /** A baseline file keeps no turns. */
  needsTurns?: boolean;
}

export function resolveMetric(run: StoredRun, rule: Rule): Metric | AmountMetric {
  const measured = isAmountRule(rule) ? resolveAmount(rule) : { k: 1, ...resolveOutcome(run, rule) };
  const name = rule.tag === undefined ? measured.name : `${measured.name} on ${rule.tag}`;
  return { ...measured, name, concerns: findConcerned(run, rule) };
}

function resolveAmount(rule: AmountRule): Omit<AmountMetric, 'concerns'> {
  if (rule.metric === 'cost') return { name: 'cost', unit: UNITS.cost };
  const { quantile } = rule;
  const name = quantile === undefined ? 'mean latency' : `p${Number((quantile * 100).toPrecision(10))} latency`;
  return { name, unit: UNITS.latency, quantile };
}

function resolveOutcome(
  run: StoredRun,
  rule: Exclude<Rule, AmountRule>,
): Omit<Metric, 'k' | 'concerns'> & { k?: number } {
  const verdict =
    (checkId?: string): OutcomeOf =>
    (result) =>
      OUTCOMES[outcomeOn(result, checkId) ?? 'not_exercised'];
  switch (rule.metric) {
    case 'completion':
      return { name: 'completion', outcomeOf: passedOf, criteria: ['passed'] };
    case 'pass_k':
      return { name: `pass^${rule.k}`, outcomeOf: passedOf, criteria: ['passed'], k: rule.k };
    case 'goal':
      return { name: 'goal', outcomeOf: verdict(), criteria: ['goal'] };
    case 'check': {
      const { check } = rule;
      return { name: `check ${check}`, check, outcomeOf: verdict(check), criteria: [checkCriterion(check)] };
    }
    case 'ending':
      return {
        name: `ending ${rule.ending}`,
        outcomeOf: ({ ending }) => ending === rule.ending,
        // A goal check that accepts too soon takes conversations away from the endings that come later.
        criteria: isAgentFailure(rule.ending) ? [] : ['goal'],
        isLowerBetter: rule.ending !== 'goal_reached',
      };
    default: {
      const checks =
        rule.metric === 'adherence' && (rule.check ? [rule.check] : [...findEvaluators(run).checks.keys()]);
      return {
        name: describeTurnMetric(rule),
        outcomeOf: turnOutcome(run, rule),
        criteria: checks ? checks.map(checkCriterion) : ['goal'],
        needsTurns: true,
      };
    }
  }
}

/** A conversation that failed for another reason is scored, yet the goal or check in question may be undecided. */
function turnOutcome(run: StoredRun, spec: TurnMetric): OutcomeOf {
  const measure = turnMetric(run, spec);
  return (result) => {
    const outcome = measure(result) ?? undefined;
    if (spec.metric !== 'adherence') return result.verdict?.goal.outcome === 'undecided' ? null : outcome;
    const isUndecided = result.verdict?.checks.some(
      (check) => check.outcome === 'undecided' && check.id === (spec.check ?? check.id),
    );
    return isUndecided && outcome !== false ? null : outcome;
  };
}

function findConcerned(run: StoredRun, rule: Rule): Metric['concerns'] {
  const hasCheck = 'check' in rule && rule.check !== undefined ? findChecked(run, rule.check) : undefined;
  return (id) => {
    const { tags = [], interruptions = [] } = run.scenarios().get(id)?.scenario ?? {};
    if (rule.metric === 'recovery' && interruptions.length === 0) return false;
    return (hasCheck?.(id) ?? true) && (rule.tag === undefined || tags.includes(rule.tag));
  };
}

/**
 * Whether a scenario has a check. An unscored conversation's verdict may list none, so a scenario with no scored one
 * is taken to have every check but those that other scenarios declare for themselves.
 */
function findChecked(run: StoredRun, check: string): (scenario: string) => boolean {
  const isListed = new Map<string, boolean>();
  for (const result of run.results()) {
    if (result.verdict?.checks.some(({ id }) => id === check)) isListed.set(result.scenario, true);
    else if (passedOf(result) !== null && !isListed.has(result.scenario)) isListed.set(result.scenario, false);
  }
  const declaring = new Set(
    [...run.scenarios()].flatMap(([id, { scenario }]) =>
      [...scenario.constraints, ...buildCriteria(scenario, [])].some((own) => own.id === check) ? id : [],
    ),
  );
  return (scenario) => isListed.get(scenario) ?? (declaring.size === 0 || declaring.has(scenario));
}
