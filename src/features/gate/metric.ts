import { parseDuration } from '../../config/duration.ts';
import type { Outcome } from '../../record/verdict.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import type { OutcomeOf } from '../compare/index.ts';
import {
  checkCriterion,
  describeTurnMetric,
  findEvaluators,
  outcomeOf as outcomeOn,
  turnMetric,
} from '../metrics/index.ts';
import type { Rule } from './release.ts';
import { LIMITS, type RuleLimits } from './release.ts';

const OUTCOMES: Record<Outcome, boolean | null | undefined> = {
  pass: true,
  fail: false,
  undecided: null,
  not_exercised: undefined,
};

export type Unit = 'money' | 'ms';

const UNITS: Partial<Record<Rule['metric'], Unit>> = { cost: 'money', latency: 'ms' };

/** What a rule counts. */
export interface Metric {
  name: string;
  /** True where the thing that is counted happened. */
  outcomeOf: OutcomeOf;
  /** Whether it is about a scenario. An unscored conversation of any other does not count against it. */
  concerns(scenario: string): boolean;
  /** The verdicts that it rests on. */
  criteria: string[];
  /** The id of the check that it is about. */
  check?: string;
  /** Above 1 for pass^k. */
  k: number;
  isLowerBetter?: boolean;
  /** A baseline file keeps no turns. */
  needsTurns?: boolean;
  /** Set for cost and latency, which are amounts and not shares. */
  unit?: Unit;
  /** Without it, an amount is the mean. */
  quantile?: number;
}

export function resolveMetric(run: StoredRun, rule: Rule): Metric {
  const metric = { k: 1, concerns: findConcerned(run, rule), ...resolveOutcome(run, rule) };
  return rule.tag === undefined ? metric : { ...metric, name: `${metric.name} on ${rule.tag}` };
}

function resolveOutcome(run: StoredRun, rule: Rule): Omit<Metric, 'k' | 'concerns'> & { k?: number } {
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
        criteria: rule.ending === 'agent_error' || rule.ending === 'unanswered' ? [] : ['goal'],
        isLowerBetter: rule.ending !== 'goal_reached',
      };
    case 'cost':
      return { name: 'cost', outcomeOf: passedOf, criteria: [], unit: UNITS.cost };
    case 'latency': {
      const { quantile } = rule;
      const name = quantile === undefined ? 'mean latency' : `p${Number((quantile * 100).toPrecision(10))} latency`;
      return { name, outcomeOf: passedOf, criteria: [], unit: UNITS.latency, quantile };
    }
    default: {
      const outcomeOf = turnMetric(run, rule);
      const checks =
        rule.metric === 'adherence' && (rule.check ? [rule.check] : [...findEvaluators(run).checks.keys()]);
      return {
        name: describeTurnMetric(rule),
        outcomeOf: (result) => outcomeOf(result) ?? undefined,
        criteria: checks ? checks.map(checkCriterion) : ['goal'],
        needsTurns: true,
      };
    }
  }
}

function findConcerned(run: StoredRun, rule: Rule): Metric['concerns'] {
  const check = 'check' in rule ? rule.check : undefined;
  const lacksCheck = new Map<string, boolean>();
  for (const { scenario, verdict } of check === undefined ? [] : run.results()) {
    if (verdict && lacksCheck.get(scenario) !== false) {
      lacksCheck.set(scenario, !verdict.checks.some(({ id }) => id === check));
    }
  }
  return (id) => {
    const { tags = [], interruptions = [] } = run.scenarios().get(id)?.scenario ?? {};
    if (rule.metric === 'recovery' && interruptions.length === 0) return false;
    return !lacksCheck.get(id) && (rule.tag === undefined || tags.includes(rule.tag));
  };
}

export type Limit =
  | { kind: 'at_least' | 'at_most' | 'no_worse_than_baseline_by'; share: number; unit?: Unit }
  | { kind: 'at_most'; amount: number; unit: Unit }
  | { kind: 'max_failures'; count: number };

export function listLimits(rule: Rule): Limit[] {
  const unit = UNITS[rule.metric];
  return LIMITS.flatMap((kind): Limit[] => {
    const value = (rule as RuleLimits)[kind];
    if (value === undefined) return [];
    if (kind === 'max_failures') return [{ kind, count: Number(value) }];
    if (kind === 'at_most' && unit)
      return [{ kind, amount: typeof value === 'string' ? parseDuration(value) : value, unit }];
    return [{ kind, share: typeof value === 'string' ? Number.parseFloat(value) / 100 : value, ...(unit && { unit }) }];
  });
}

export function limitText(limit: Limit): string {
  if (limit.kind === 'max_failures') return `with at most ${counted(limit.count, 'failure')}`;
  if ('amount' in limit)
    return `at most ${limit.unit === 'money' ? limit.amount : limit.amount < 1000 ? `${limit.amount} ms` : `${limit.amount / 1000} s`}`;
  const amount = Number((limit.share * 100).toPrecision(10));
  if (limit.unit) return `no worse than the baseline by ${amount}%`;
  if (limit.kind === 'no_worse_than_baseline_by') return `no worse than the baseline by ${counted(amount, 'point')}`;
  return `${limit.kind.replace('_', ' ')} ${amount}%`;
}
