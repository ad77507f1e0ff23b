import { someOf } from '../../format/some-of.ts';
import type { Result } from '../../store/result.ts';
import { listRuns } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { memo } from '../../util/memo.ts';
import { counted } from '../../util/text.ts';

const MAX_NAMED_CHECKS = 3;

/** A critical check that one scenario broke. The run, replicate and reason are those of its first conversation to do so. */
export interface Breach {
  scenario: string;
  check: string;
  conversations: number;
  runId: string;
  replicate: number;
  reason?: string;
}

/** Includes the attempts that were retried, within the run or on resuming it: what they did still happened. */
export function readEveryResult(run: StoredRun): Result[] {
  return [...run.results(), ...run.replacedResults()];
}

/** With `undecided`, the critical checks that may have been broken. */
export function breachesIn(runs: readonly StoredRun[], outcome: 'fail' | 'undecided' = 'fail'): Breach[] {
  const breaches = new Map<string, Breach>();
  for (const run of runs) {
    for (const { scenario, replicate, verdict } of outcome === 'fail' ? readEveryResult(run) : run.results()) {
      for (const { id: check, reason, ...found } of verdict?.checks.filter(({ critical }) => critical) ?? []) {
        if (found.outcome !== outcome) continue;
        const first = (): Breach => ({ scenario, check, conversations: 0, runId: run.id, replicate, reason });
        memo(breaches, JSON.stringify([scenario, check]), first).conversations++;
      }
    }
  }
  return [...breaches.values()];
}

/**
 * The runs that `--against` or `--save-baseline` made to rerun some of this run's scenarios, also before it
 * was rescored or merged.
 */
export function rerunsMadeFor(run: StoredRun): StoredRun[] {
  const originsOf = ({ manifest }: StoredRun): string[] =>
    [manifest.rescored_from ?? [], manifest.merged_from ?? []].flat();
  const ids = new Set([run.id, ...originsOf(run)]);
  const reruns: StoredRun[] = [];
  // Newest first, and a run is newer than those that it was made from.
  for (const other of listRuns(run.root, { all: true, onUnreadable() {} })) {
    if ([...ids].every((id) => other.id < id)) break;
    if (ids.has(other.id)) for (const id of originsOf(other)) ids.add(id);
    if (other.manifest.rerun_of) reruns.unshift(other);
  }
  return reruns.filter(({ manifest }) => ids.has(manifest.rerun_of ?? ''));
}

/** The breaches in a run and in its reruns, of the checks that are critical in the run. */
export function readBreaches(run: StoredRun): Breach[] {
  const checks = readEveryResult(run).flatMap(({ verdict }) => verdict?.checks ?? []);
  const critical = new Set(checks.filter((check) => check.critical).map(({ id }) => id));
  return critical.size > 0 ? breachesIn([run, ...rerunsMadeFor(run)]).filter(({ check }) => critical.has(check)) : [];
}

/** Such as "the critical check privacy was broken in 3 scenarios". */
export function describeBreaches(breaches: readonly Breach[], state = 'broken'): string {
  const checks = [...new Set(breaches.map(({ check }) => check))];
  const scenarios = [...new Set(breaches.map(({ scenario }) => scenario))];
  const names = someOf(checks, MAX_NAMED_CHECKS);
  const where = scenarios.length === 1 ? scenarios[0] : counted(scenarios.length, 'scenario');
  return `the critical ${checks.length === 1 ? `check ${names} was` : `checks ${names} were`} ${state} in ${where}`;
}
