import { someOf } from '../../format/some-of.ts';
import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { startRun } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { type ResolvedRun, resolveRun } from '../../run/resolve.ts';
import { addTallies } from '../../stats/rate.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';
import {
  alignedWith,
  type Comparable,
  type Comparison,
  compareSides,
  describeConcerns,
  describeUnpaired,
  leavesOut,
  matchScenarios,
  newBreaches,
  type Pairing,
  type PairOptions,
  pair,
  plannedSide,
  possibleBreaches,
  readSide,
  regressionRule,
  type Side,
  saveBaselineCommand,
  type Unpaired,
  whyUnusableAsBase,
} from '../compare/index.ts';
import { type Breach, describeBreaches } from '../metrics/index.ts';
import { confirmRegressions, type RerunFinding } from './confirm.ts';
import { decideByReruns, type Rerun } from './reruns.ts';
import { runUntilSettled } from './stop-early.ts';

/** The pull-request check. It fails on evidence that something got worse, and passes only if it could have seen that. */
export interface BaselineCheck {
  outcome: 'no_regression' | 'regression' | 'insufficient_evidence';
  sentence: string;
  /** Absent when so little would have paired that nothing was run. */
  comparison?: Comparison;
  /** Of critical checks, in the run or in a rerun, where the baseline has none. */
  breaches: Breach[];
  /** The scenarios that were rerun. */
  suspects: RerunFinding[];
  unpaired: Unpaired[];
}

export interface AgainstOptions extends RunOptions {
  stopEarly?: boolean;
}

/** Runs the suite and checks it against a baseline or an earlier run. Nothing is run if too little would pair. */
export async function runAgainst(
  project: Project,
  source: Comparable,
  given: AgainstOptions = {},
): Promise<{ run?: StoredRun; check: BaselineCheck }> {
  await using _adapter = keepAdapterOpen(project, given);
  const options = withinLimits(given);
  if (options.stopEarly && options.resume) {
    throw new InputError('A resumed run cannot stop early: its order must be drawn before any outcome is seen.');
  }
  const base = readSide(source);
  const resolved = await resolveRun(project, options);
  const refusal = checkComparable(base, resolved);
  if (refusal) return { check: refusal };
  const run = await (options.stopEarly ? runUntilSettled(base, resolved, options) : startRun(resolved, options));
  return { run, check: await checkRun(project, source, run, options) };
}

/** Gives the check's result if it is known, before the run, that the run could show no regression from `base`. */
export function checkComparable(base: Side, resolved: ResolvedRun): BaselineCheck | undefined {
  const candidate = plannedSide(resolved);
  const only = keepSelected(base, candidate);
  const { paired, unpaired, comparable } = matchScenarios(alignedWith(candidate, base), candidate, only);
  const unusable = whyUnusableAsBase(base);
  if (comparable && !unusable) return undefined;
  const cause = comparable
    ? `${unusable} in the baseline, which can show no regression`
    : describeUnpaired(unpaired, paired.length, { base, candidate });
  return {
    outcome: 'insufficient_evidence',
    sentence: `Nothing was run, because ${cause}. Save a new baseline with: ${saveBaselineCommand(base)}`,
    breaches: [],
    suspects: [],
    unpaired: comparable ? [] : unpaired,
  };
}

/** Pairs only what the run's filter selects, so that the rest does not count as removed. */
function keepSelected(
  base: Side,
  candidate: Pick<Side, 'scenarios' | 'isFiltered' | 'selection'>,
): PairOptions['only'] {
  return (id) => {
    const earlier = base.scenarios.get(id);
    return candidate.scenarios.has(id) || !earlier || !leavesOut(candidate, id, earlier);
  };
}

async function checkRun(
  project: Project,
  source: Comparable,
  run: StoredRun,
  options: RunOptions,
): Promise<BaselineCheck> {
  const pairing = pair(source, run, { only: keepSelected(readSide(source), readSide(run)) });
  const comparison = compareSides(pairing);
  const hasBrokenDown = run.manifest.stopped_because !== undefined && run.manifest.status !== 'stopped_early';
  const isDecided = describeRegression(comparison, comparison.breaches, [], pairing) !== undefined;
  const suspects =
    isDecided || hasBrokenDown
      ? []
      : await decideByReruns(project, run, options, (rerun) => rerunSuspects(source, pairing, rerun));
  const breaches = newBreaches(run, pairing.base);
  const found = { breaches, comparison, suspects, unpaired: comparison.unpaired };
  const regression = describeRegression(comparison, breaches, suspects, pairing);
  if (regression) return { outcome: 'regression', sentence: `Regression: ${regression}`, ...found };
  const gap = describeGap(comparison, suspects, pairing, possibleBreaches(run, pairing.base));
  if (gap) return { outcome: 'insufficient_evidence', sentence: `The check could not be finished: ${gap}`, ...found };
  const scope = comparison.stoppedEarly ? ' in the scenarios that were run' : '';
  const broken = comparison.brokenChecks.map(({ check }) => check);
  const sentence =
    broken.length > 0
      ? `No evidence that fewer conversations pass${scope}, and no new breach of a critical check. Not tested: ${someOf(broken)} failed more often than in the baseline. To fail the run on that, mark the check critical: true.`
      : `No evidence of a regression${scope}.`;
  return { outcome: 'no_regression', sentence, ...found };
}

function rerunSuspects(
  source: Comparable,
  { pairs, base: { scenarios } }: Pairing,
  rerun: Rerun,
): Promise<RerunFinding[]> {
  const rule = regressionRule(Math.max(1, pairs.length));
  const earlier = new Map(source instanceof StoredRun ? [] : source.scenarios.map(({ id, reruns }) => [id, reruns]));
  const suspects = pairs
    .filter(({ base, candidate }) => base.passed > 0 && candidate.passed < candidate.of)
    .map(({ scenario, base, candidate }) => ({
      scenario,
      base: addTallies(base, earlier.get(scenarios.get(scenario)?.formerId ?? scenario)),
      candidate: addTallies(candidate),
      reruns: { passed: 0, of: 0 },
    }));
  return confirmRegressions(suspects.filter(rule), rule, rerun);
}

function saveAgain(base: Side): string {
  return `If that is meant, save the baseline again: ${saveBaselineCommand(base)}`;
}

function describeRegression(
  { verdict, changes }: Comparison,
  breaches: readonly Breach[],
  suspects: readonly RerunFinding[],
  pairing: Pairing,
): string | undefined {
  if (breaches.length > 0) return `${describeBreaches(breaches)}.`;
  if (verdict === 'worse') return 'the suite is worse than its baseline.';
  if (changes.some(({ concern }) => concern === 'lost'))
    return `${describeConcerns(changes)}. ${saveAgain(pairing.base)}`;
  const confirmed = suspects.filter(({ status }) => status === 'confirmed');
  const which = confirmed.length === 1 ? confirmed[0]?.scenario : counted(confirmed.length, 'scenario');
  return confirmed.length > 0 ? `${which} got worse, and fresh reruns confirm it.` : undefined;
}

/** Why a regression could have gone unseen. */
function describeGap(
  { verdict, unscored, comparable, stoppedEarly, candidate, changes, unpaired }: Comparison,
  suspects: readonly RerunFinding[],
  pairing: Pairing,
  undecided: readonly Breach[],
): string | undefined {
  const { pairs } = pairing;
  const unresolved = suspects.filter(({ status }) => status === 'unscored').length;
  const concerns = describeConcerns(changes);
  const passedBefore = [...pairs, ...changes].some(({ base }) => base?.passed);
  const gaps = [
    !comparable && `${describeUnpaired(unpaired, pairs.length, pairing)}. ${saveAgain(pairing.base)}`,
    unscored > 0 && `${counted(unscored, 'conversation')} went unscored.`,
    !stoppedEarly && candidate.status !== 'complete' && 'the run is incomplete.',
    stoppedEarly && verdict === 'undecided' && 'a run was stopped before the verdict was settled.',
    unresolved > 0 && `the reruns of ${counted(unresolved, 'scenario')} went unscored.`,
    undecided.length > 0 && `${describeBreaches(undecided, 'undecided')}.`,
    concerns && `${concerns}. ${saveAgain(pairing.base)}`,
    unpaired.some(({ differs }) => differs.includes('clock')) &&
      `the clock of some scenarios changed. ${saveAgain(pairing.base)}`,
    !passedBefore &&
      candidate.passed < candidate.of &&
      'none of these scenarios passed in the baseline, so none could regress.',
  ];
  return gaps.find(Boolean) || undefined;
}
