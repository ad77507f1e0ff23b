import { InputError } from '../../base/errors.ts';
import { counted } from '../../base/text.ts';
import { type Comparison, comparisonOf } from '../../evidence/comparison/compare.ts';
import {
  type Match,
  matchScenarios,
  type Pairing,
  type PairOptions,
  pair,
  type Unpaired,
} from '../../evidence/comparison/pair.ts';
import { regressionRule } from '../../evidence/comparison/regression.ts';
import { describeUnpaired } from '../../evidence/comparison/sentence.ts';
import { type Comparable, type Side, scenariosOf, sideOf } from '../../evidence/comparison/side.ts';
import type { Project } from '../../project/project.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { RunPlan } from '../../run/plan.ts';
import { addTallies } from '../../stats/rate.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { confirmRegressions, type Finding } from './confirm.ts';
import { type Rerun, type RunMaker, rerunsOf } from './rerun.ts';
import { runUntilSettled } from './stop-early.ts';

/** The pull-request check. It fails only on evidence that something got worse. */
export interface BaselineCheck {
  outcome: 'no_regression' | 'regression' | 'insufficient_evidence';
  sentence: string;
  /** Absent when so little would have paired that nothing was run. */
  comparison?: Comparison;
  /** The scenarios that were rerun. */
  suspects: Finding[];
  unpaired: Unpaired[];
}

export interface AgainstOptions extends RunOptions {
  stopEarly?: boolean;
}

/** Ends the run before its first model call. */
class NotComparable extends Error {
  readonly match: Match;
  readonly plan: RunPlan;

  constructor(match: Match, plan: RunPlan) {
    super(`Nothing was run, because ${describeUnpaired(match.unpaired, match.paired.length)}.`);
    this.match = match;
    this.plan = plan;
  }
}

/** Runs the suite and checks it against a baseline or an earlier run. There is no check if `makeRun` makes no run. */
export async function runAgainst(
  project: Project,
  source: Comparable,
  options: AgainstOptions = {},
  makeRun: RunMaker = (adjusted) => runSuite(project, adjusted),
): Promise<{ run?: StoredRun; check?: BaselineCheck }> {
  if (options.stopEarly && options.resume) {
    throw new InputError('A resumed run cannot stop early: its order must be drawn before any outcome is seen.');
  }
  const base = sideOf(source);
  const guarded: RunOptions = { ...options, adjust: (plan) => comparable(base, options.adjust?.(plan) ?? plan) };
  try {
    const run = await (options.stopEarly ? runUntilSettled(base, guarded, makeRun) : makeRun(guarded));
    return { run, check: run && (await checkRun(source, run, rerunsOf(run, options, makeRun))) };
  } catch (error) {
    if (!(error instanceof NotComparable)) throw error;
    await error.plan.system.close?.();
    const sentence = `${error.message} Save a new baseline with: sparring run --save-baseline`;
    return { check: { outcome: 'insufficient_evidence', sentence, suspects: [], unpaired: error.match.unpaired } };
  }
}

function comparable(base: Side, plan: RunPlan): RunPlan {
  const { instrument, suite_size } = plan.run;
  const scenarios = scenariosOf(plan.entries);
  const match = matchScenarios(base, { instrument, scenarios }, selected(scenarios, suite_size));
  if (!match.comparable) throw new NotComparable(match, plan);
  return plan;
}

/** What a filter left out was not removed. */
function selected(scenarios: ReadonlyMap<string, unknown>, suiteSize: number): PairOptions['only'] {
  return scenarios.size < suiteSize ? (id) => scenarios.has(id) : undefined;
}

async function checkRun(source: Comparable, run: StoredRun, rerun: Rerun): Promise<BaselineCheck> {
  const pairing = pair(source, run, { only: selected(run.scenarios(), run.manifest.suite_size) });
  const comparison = comparisonOf(pairing);
  const hasBrokenDown = run.manifest.stopped_because !== undefined && run.manifest.status !== 'stopped_early';
  const suspects = comparison.verdict === 'worse' || hasBrokenDown ? [] : await examine(source, pairing, rerun);
  return { ...conclude(comparison, suspects), comparison, suspects, unpaired: comparison.unpaired };
}

function examine(source: Comparable, { pairs }: Pairing, rerun: Rerun): Promise<Finding[]> {
  const rule = regressionRule(Math.max(1, pairs.length));
  const earlier = new Map(source instanceof StoredRun ? [] : source.scenarios.map(({ id, reruns }) => [id, reruns]));
  const suspects = pairs
    .filter(({ base, candidate }) => base.passed > 0 && candidate.passed < candidate.of)
    .map(({ scenario, base, candidate }) => ({
      scenario,
      base: addTallies(base, earlier.get(scenario)),
      candidate: addTallies(candidate),
      reruns: { passed: 0, of: 0 },
    }));
  return confirmRegressions(suspects.filter(rule), rule, rerun);
}

function conclude(comparison: Comparison, suspects: readonly Finding[]): Pick<BaselineCheck, 'outcome' | 'sentence'> {
  const { verdict, unscored, comparable, stoppedEarly } = comparison;
  const having = (wanted: Finding['status']): string[] =>
    suspects.filter(({ status }) => status === wanted).map(({ scenario }) => scenario);
  const [confirmed, unresolved] = [having('confirmed'), having('unscored')];
  if (verdict === 'worse')
    return { outcome: 'regression', sentence: 'Regression: the suite is worse than its baseline.' };
  if (confirmed.length > 0) {
    const which = confirmed.length === 1 ? confirmed[0] : counted(confirmed.length, 'scenario');
    return { outcome: 'regression', sentence: `Regression: ${which} got worse, and fresh reruns confirm it.` };
  }
  const gap = [
    !comparable && 'most scenarios did not pair',
    unscored > 0 && `${counted(unscored, 'conversation')} had no verdict`,
    !stoppedEarly && comparison.candidate.status !== 'complete' && 'the run is incomplete',
    stoppedEarly && verdict === 'undecided' && 'a run was stopped before the verdict was settled',
    unresolved.length > 0 && `the reruns of ${counted(unresolved.length, 'scenario')} had no verdict`,
  ].find(Boolean);
  if (gap) return { outcome: 'insufficient_evidence', sentence: `The check could not be finished: ${gap}.` };
  const scope = stoppedEarly ? ' in the scenarios that were played' : '';
  return { outcome: 'no_regression', sentence: `No evidence of a regression${scope}.` };
}
