import { isUnscoredEnding } from '../../record/ending.ts';
import type { Outcome } from '../../record/verdict.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { suggest } from '../../util/suggest.ts';
import { oncePerRun } from './results.ts';

// A criterion is a question that raters answer: one of these, or a check's id.
export const REALISM = 'simulated_user_realistic';
const BUILT_IN = [REALISM, 'passed', 'goal'];
const CHECK_PREFIX = 'check:';

/** A check that shares a built-in name is written `check:goal`. */
export function checkCriterion(id: string): string {
  return [...BUILT_IN, 'completion'].includes(id) || id.startsWith(CHECK_PREFIX) ? CHECK_PREFIX + id : id;
}

export function checkIdOf(criterion: string): string | undefined {
  if (BUILT_IN.includes(criterion)) return undefined;
  return criterion.startsWith(CHECK_PREFIX) ? criterion.slice(CHECK_PREFIX.length) : criterion;
}

/** The criterion that a user means, among those that are known. */
export function criterionNamed(name: string, known: readonly string[]): string {
  const id = checkIdOf(name);
  const criterion = name === 'completion' ? 'passed' : id === undefined ? name : checkCriterion(id);
  if (known.includes(criterion)) return criterion;
  throw new InputError(`There is no criterion "${name}". ${suggest(name, known)}`);
}

export function listCriteria(run: StoredRun): string[] {
  return [...BUILT_IN, ...[...findEvaluators(run).checks.keys()].map(checkCriterion)];
}

/** Null where there is no pass or failure: unscored, undecided, not exercised, or a scenario without that check. */
export function verdictOn(criterion: string): (result: Result) => boolean | null {
  if (criterion === 'passed') return passedOf;
  const id = checkIdOf(criterion);
  return (result) => {
    const outcome = outcomeOf(result, id);
    return outcome === 'pass' ? true : outcome === 'fail' ? false : null;
  };
}

/** Of the check with this id, or else of the goal. */
export function outcomeOf({ verdict, ending }: Result, checkId: string | undefined): Outcome | undefined {
  if (!verdict || isUnscoredEnding(ending)) return 'undecided';
  return (checkId === undefined ? verdict.goal : verdict.checks.find(({ id }) => id === checkId))?.outcome;
}

export interface Evaluators {
  goalByModel: boolean;
  /** Each check's id, and whether a judge decides it. */
  checks: Map<string, boolean>;
}

/** Who gave the run's verdicts. A declared model may have had nothing to decide. */
export const findEvaluators = oncePerRun((run) => {
  const evaluators: Evaluators = { goalByModel: false, checks: new Map() };
  for (const { verdict } of run.results()) {
    evaluators.goalByModel ||= verdict?.goal.basis === 'model' || verdict?.goal.basis === 'words';
    for (const { id, judged = false } of verdict?.checks ?? []) {
      if (!evaluators.checks.get(id)) evaluators.checks.set(id, judged);
    }
  }
  return evaluators;
});

/** The parts of a verdict that a model decided, as criteria. */
export function modelDecidedParts(run: StoredRun, criterion: string): string[] {
  const { goalByModel, checks } = findEvaluators(run);
  const judged = [...checks].flatMap(([id, isJudged]) => (isJudged ? checkCriterion(id) : []));
  return [...(goalByModel ? ['goal'] : []), ...judged].filter((part) => criterion === 'passed' || part === criterion);
}

/** How good the instrument must be. release.yaml can set both. */
export interface Standards {
  minimumRealism: number;
  minimumKappa: number;
}

export const DEFAULT_STANDARDS: Standards = { minimumRealism: 0.8, minimumKappa: 0.6 };

/** Conversations, when no size is asked for. */
export const USUAL_SAMPLE = { realism: 30, calibration: 60 };
