import { isCritical } from '../../check/score.ts';
import { startRun } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { ResolvedRun } from '../../run/resolve.ts';
import { groupBy } from '../../stats/clusters.ts';
import { seededRandom, shuffled } from '../../stats/random.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import {
  alignedWith,
  type Direction,
  matchScenarios,
  plannedSide,
  readSideScenarios,
  type Side,
  storedFloors,
  tasksAcross,
} from '../compare/index.ts';
import { SequentialStop } from './sequential-stop.ts';

const MIN_CONCURRENCY = 8;
/** Conversations under way when the verdict comes are paid for too, so they are kept to this share of its cost. */
const SHARE_UNDER_WAY = 1 / 8;

/**
 * Runs the scenarios in a seeded order until the verdict against `base` is settled. It starts with few conversations
 * at once, and admits more while the verdict looks far off.
 */
export function runUntilSettled(base: Side, resolved: ResolvedRun, options: RunOptions): Promise<StoredRun> {
  const ordered = shuffleTasks(base, resolved);
  const sequentialStop = createSequentialStop(base, ordered);
  return startRun(ordered, {
    ...options,
    admit(job, state) {
      const limit = Math.max(MIN_CONCURRENCY, sequentialStop.expectedConversations * SHARE_UNDER_WAY);
      return state.running + 1 <= limit && (options.admit?.(job, state) ?? true);
    },
    stopWhen(result) {
      sequentialStop.add(result);
      const { verdict } = sequentialStop;
      return (
        options.stopWhen?.(result) ??
        (verdict && { status: 'stopped_early', reason: `The verdict was settled: ${verdict}.` })
      );
    },
  });
}

/** Seeded by the suite and the agent, so that a run can be repeated but no scenario is always last. */
function shuffleTasks(base: Side, resolved: ResolvedRun): ResolvedRun {
  const random = seededRandom(`${resolved.run.suite_digest} ${resolved.run.system.digest}`);
  const taskOf = tasksAcross(base, { scenarios: readSideScenarios(resolved.entries) });
  const tasks = groupBy(resolved.entries, ({ scenario }) => taskOf(scenario.id));
  const entries = shuffled(tasks, random).flat();
  return { ...resolved, entries, spec: { ...resolved.spec, scenarios: entries.map(({ scenario }) => scenario.id) } };
}

function createSequentialStop(given: Side, resolved: ResolvedRun): SequentialStop {
  const { project, entries, run } = resolved;
  const candidate = plannedSide(resolved);
  const base = alignedWith(candidate, given);
  const { paired } = matchScenarios(base, candidate);
  // One conversation of a new or edited scenario, or one with a critical check, can fail the check by itself.
  const checks = [
    ...(project.rules.everyConversation ?? []),
    ...entries.flatMap(({ scenario }) => scenario.constraints),
  ];
  const mustRunAll = paired.length < entries.length || checks.some(isCritical);
  const directions: Direction[] = mustRunAll ? ['worse'] : ['worse', 'better'];
  const order = groupBy(paired, tasksAcross(base, candidate));
  return new SequentialStop(base, order, run.replicates, storedFloors(project.root, [base, run]), directions);
}
