import { isCutShort } from '../../record/ending.ts';
import { scriptedTurns } from '../../scenario/problems.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import { listRuns } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type RatedProblem, warning } from './finding.ts';

/** The latest run of simulated users, and if that covers only a part of the suite, the latest whole one too. */
export function lastRuns(root: string): StoredRun[] {
  const runs: StoredRun[] = [];
  for (const run of listRuns(root)) {
    const { simulated_user, selection, status } = run.manifest;
    if (!simulated_user) continue;
    if (status === 'complete' && !selection) return [...runs, run];
    if (runs.length === 0) runs.push(run);
  }
  return runs;
}

/** Checks a scenario against its latest conversations, unless it has been edited since. */
export function historyCheck(
  runs: readonly StoredRun[],
): (entry: Pick<SuiteEntry, 'scenario' | 'digest'>) => RatedProblem[] {
  const latest = new Map<string, { run: StoredRun; results: Result[] }>();
  for (const run of runs) {
    for (const result of run.results().filter(({ ending }) => !isCutShort(ending))) {
      const found = latest.get(result.scenario) ?? { run, results: [] };
      if (found.run === run) found.results.push(result);
      latest.set(result.scenario, found);
    }
  }
  return ({ scenario, digest }) => {
    const { run, results = [] } = latest.get(scenario.id) ?? {};
    if (run?.scenarios().get(scenario.id)?.digest !== digest) return [];
    const longest = results.reduce((a, b) => (b.turns > a.turns ? b : a));
    const unreached = (longest.undelivered ?? []).map(({ turn }) => {
      const message = `The last run never reached this line at turn ${turn}: it ended ${longest.ending} after turn ${longest.turns}. Move the line earlier.`;
      const { path = [] } = scriptedTurns(scenario).find((line) => line.turn === turn) ?? {};
      return warning('unreached_line', path.slice(0, 2), message);
    });
    const isUndecided =
      typeof scenario.goal === 'string' &&
      results.every(({ verdict, error }) => !error && verdict?.goal.outcome === 'undecided');
    const undecided = warning('undecidable_goal', ['goal'], 'The goal check could not decide this in the last run.');
    return isUndecided ? [...unreached, undecided] : unreached;
  };
}
