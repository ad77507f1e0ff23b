import type { Project } from '../../project/project.ts';
import type { RecordEvent } from '../../record/record.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { sum } from '../../stats/descriptive.ts';
import type { Tally } from '../../stats/rate.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import type { Rate } from '../metrics/index.ts';
import { describeFork, type Forked, rateOnPath } from './fork.ts';
import { type Branch, type BranchOptions, Forker } from './forker.ts';
import { readOrigin } from './origin.ts';

export const DEFAULT_SEARCH_CALLS = 1000;
const DEFAULT_BATCH = 4;
/** With no pass in this many, the rate is under 11%. */
const MAX_PER_TURN = 32;
const SURE = 0.95;

export interface SearchOptions extends BranchOptions {
  /** How many branches to run at a time. */
  branches?: number;
  /** Told of a turn's counts each time that they grow. */
  onProbe?(probe: Probe): void;
}

export interface Probe {
  turn: number;
  /** Of the branches in which the agent answered this turn afresh. */
  saved: Rate;
  tried: number;
  setApart: number;
  runIds: string[];
}

export interface SearchReport extends Forked {
  /** `found`: the intervals at `turn` and after it are apart. `likely`: they are not. `never_saved`: no branch passed. */
  finding: 'found' | 'likely' | 'never_saved' | 'undecided';
  /** The last turn from which it could be saved: the recorded answer to it is where it was lost. */
  turn?: number;
  /** What was recorded in that turn. */
  events: RecordEvent[];
  probes: Probe[];
  stoppedBecause?: string;
}

/** Forks a failed conversation along its length, always where the next branches will tell most. */
export async function searchFork(
  project: Project,
  run: StoredRun,
  scenario: string,
  options: SearchOptions = {},
): Promise<SearchReport> {
  await using _adapter = keepAdapterOpen(project, options);
  const origin = readOrigin(project, run, scenario, options);
  const { result } = origin;
  // Most logs have no verdict, and the goal that was given for one says what should have happened.
  if (passedOf(result) !== false && !origin.isLog) {
    throw new InputError(
      `${scenario} ${passedOf(result) ? 'passed' : 'is unscored'} in ${run.id}, so there is no fault to search for.`,
    );
  }
  const maxCalls =
    options.maxCalls ?? (options.maxCost === undefined && !options.budget ? DEFAULT_SEARCH_CALLS : undefined);
  const forker = await Forker.open(project, origin, { ...options, maxCalls });
  const byTurn = Array.from({ length: result.turns }, (): Branch[] => []);
  let probes = byTurn.map(toProbe);
  let stoppedBecause: string | undefined;
  for (let next = nextTurn(probes); next !== undefined && !stoppedBecause; next = nextTurn(probes)) {
    const batch = await forker.runBranches(next, options.branches ?? DEFAULT_BATCH);
    byTurn[next - 1]?.push(...batch.branches);
    probes = byTurn.map(toProbe);
    options.onProbe?.(toProbe(byTurn[next - 1] ?? [], next - 1));
    const hasNoVerdict = batch.branches.every(({ passed }) => passed === null);
    stoppedBecause =
      batch.stoppedBecause ?? (hasNoVerdict ? `No branch got a verdict: ${batch.branches[0]?.reasons[0]}` : undefined);
  }
  const turn = probes.some(({ saved }) => saved.passed > 0) ? findLikeliestTurn(probes).turn : undefined;
  const neverPasses = (probes[0]?.saved.of ?? 0) >= MAX_PER_TURN;
  return {
    ...describeFork(origin, forker),
    finding:
      turn === undefined ? (neverPasses ? 'never_saved' : 'undecided') : isClear(probes, turn) ? 'found' : 'likely',
    turn,
    events: origin.run.publishable(result).events.filter((event) => event.turn === turn),
    probes: probes.filter(({ tried }) => tried > 0),
    stoppedBecause,
  };
}

function toProbe(branches: readonly Branch[], index: number): Probe {
  return {
    turn: index + 1,
    saved: rateOnPath(branches),
    tried: branches.length,
    setApart: branches.filter(({ departure }) => departure).length,
    runIds: [...new Set(branches.map(({ runId }) => runId))],
  };
}

function findLikeliestTurn(probes: readonly Probe[]): { turn: number; chance: number; chances: number[] } {
  const chances = faultChances(probes.map(({ saved }) => saved));
  const chance = Math.max(...chances);
  return { turn: chances.indexOf(chance) + 1, chance, chances };
}

/** After the last turn nothing can be saved, so one pass from it is enough. */
function isClear(probes: readonly Probe[], turn: number): boolean {
  const [at, after] = [probes[turn - 1]?.saved, probes[turn]?.saved];
  return at !== undefined && at.interval[0] > (after?.interval[1] ?? 0) && findLikeliestTurn(probes).chance >= SURE;
}

function nextTurn(probes: readonly Probe[]): number | undefined {
  const isOpen = ({ tried }: Probe): boolean => tried < MAX_PER_TURN;
  if (probes.every(({ saved }) => saved.passed === 0)) {
    // Back toward the start, until some branch passes.
    const earliest = probes.find(({ tried }) => tried > 0)?.turn ?? probes.length + 1;
    return probes.filter(isOpen).find(({ turn }) => turn === Math.max(1, earliest >> 1))?.turn;
  }
  const { turn, chance, chances } = findLikeliestTurn(probes);
  if (isClear(probes, turn)) return undefined;
  const around = probes.slice(turn - 1, turn + 1).filter(isOpen);
  const [leastTried] = around.sort((a, b) => a.tried - b.tried);
  if (chance >= SURE || !leastTried) return leastTried?.turn;
  // A fork at a turn asks whether the fault lies at or after it, so the most even question tells most.
  let later = 1;
  const questions = probes.map((probe, index) => {
    const unevenness = Math.abs(later - 0.5);
    later -= chances[index] ?? 0;
    return { probe, unevenness };
  });
  const [best] = questions.sort((a, b) => a.unevenness - b.unevenness);
  return best && isOpen(best.probe) ? best.probe.turn : leastTried.turn;
}

/** Beta priors: up to the fault a branch may pass at any rate, and after it seldom or never. */
const BEFORE = { passes: 1, failures: 1 };
const AFTER = { passes: 0.2, failures: 4 };

/** For each turn from 1, the chance that it is the last from which a branch can pass. `tallies` start at turn 1. */
function faultChances(tallies: readonly Tally[]): number[] {
  const logs = tallies.map(
    (_, index) => logLikelihood(tallies.slice(0, index + 1), BEFORE) + logLikelihood(tallies.slice(index + 1), AFTER),
  );
  const weights = logs.map((log) => Math.exp(log - Math.max(...logs)));
  const total = sum(weights, Number);
  return weights.map((weight) => weight / total);
}

/** Of trials that share one unknown rate, as a product of each one's chance given those before it. */
function logLikelihood(tallies: readonly Tally[], { passes, failures }: typeof BEFORE): number {
  const passed = sum(tallies, (tally) => tally.passed);
  let log = 0;
  for (let trial = 0, of = sum(tallies, (tally) => tally.of); trial < of; trial++) {
    log += Math.log((trial < passed ? passes + trial : failures + trial - passed) / (passes + failures + trial));
  }
  return log;
}
