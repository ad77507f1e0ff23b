import { isCritical } from '../../check/score.ts';
import type { RunOptions, Stop } from '../../run/options.ts';
import type { RunPlan } from '../../run/plan.ts';
import { groupBy } from '../../stats/clusters.ts';
import { seededRandom, shuffled } from '../../stats/random.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { storedFloors } from '../compare/floor.ts';
import { alignedWith, matchScenarios, tasksAcross } from '../compare/pair.ts';
import { plannedSide, readSideScenarios, type Side } from '../compare/side.ts';
import type { Direction } from '../compare/verdict.ts';
import type { RunMaker } from './rerun.ts';
import { SequentialStop } from './sequential-stop.ts';

const FIRST_WIDTH = 8;
/** Conversations under way when the verdict comes are paid for too, so they are kept to this share of its cost. */
const SHARE_IN_FLIGHT = 1 / 8;
const PAUSE: Stop = { status: 'interrupted', reason: 'The run paused to hold more conversations at once.' };

/**
 * Runs the scenarios in a seeded order until the verdict against `base` is settled. It starts with few conversations
 * at once. Whenever the verdict looks far enough off for twice as many, it pauses and resumes with those.
 */
export async function runUntilSettled(
  base: Side,
  options: RunOptions,
  makeRun: RunMaker,
): Promise<StoredRun | undefined> {
  let width = FIRST_WIDTH;
  let widest = width;
  let sequentialStop: SequentialStop | undefined;
  const wanted = (): number =>
    Math.min(widest, Math.floor((sequentialStop?.expectedConversations ?? 0) * SHARE_IN_FLIGHT));

  const paced: RunOptions = {
    ...options,
    adjust(planned) {
      const plan = inDrawnOrder(base, options.adjust?.(planned) ?? planned);
      sequentialStop = createSequentialStop(base, plan);
      widest = plan.concurrency;
      return { ...plan, concurrency: Math.min(width, widest) };
    },
    stopWhen(result) {
      sequentialStop?.add(result);
      const shouldWiden = width < widest && wanted() >= Math.min(widest, 2 * width);
      return options.stopWhen?.(result) ?? settled(sequentialStop) ?? (shouldWiden ? PAUSE : undefined);
    },
  };

  let run = await makeRun(paced);
  while (run?.manifest.stopped_because === PAUSE.reason && !options.signal?.aborted) {
    // A verdict that came during the pause still has to be stored as the reason for stopping.
    const stop = settled(sequentialStop);
    width = Math.max(width, wanted());
    run = await makeRun({
      ...paced,
      resume: run,
      onStart: undefined,
      ...(stop && { signal: AbortSignal.abort(stop) }),
    });
  }
  return run;
}

function settled(sequentialStop: SequentialStop | undefined): Stop | undefined {
  return (
    sequentialStop?.verdict && {
      status: 'stopped_early',
      reason: `The verdict was settled: ${sequentialStop.verdict}.`,
    }
  );
}

/** Seeded by the suite and the agent, so that a run can be repeated but no scenario is always last. */
function inDrawnOrder(base: Side, plan: RunPlan): RunPlan {
  const random = seededRandom(`${plan.run.suite_digest} ${plan.run.system.digest}`);
  const taskOf = tasksAcross(base, { scenarios: readSideScenarios(plan.entries) });
  const tasks = groupBy(plan.entries, ({ scenario }) => taskOf(scenario.id));
  return { ...plan, entries: shuffled(tasks, random).flat() };
}

function createSequentialStop(given: Side, plan: RunPlan): SequentialStop {
  const { project, entries, run, resume } = plan;
  const candidate = plannedSide(plan);
  const base = alignedWith(candidate, given);
  const { paired } = matchScenarios(base, candidate);
  // One conversation of a new or edited scenario, or one with a critical check, can fail the check by itself.
  const checks = [
    ...(project.rules.everyConversation ?? []),
    ...entries.flatMap(({ scenario }) => scenario.constraints),
  ];
  const mustPlayAll = paired.length < entries.length || checks.some(isCritical);
  const directions: Direction[] = mustPlayAll ? ['worse'] : ['worse', 'better'];
  const order = groupBy(paired, tasksAcross(base, candidate));
  const sequentialStop = new SequentialStop(
    base,
    order,
    run.replicates,
    storedFloors(project.root, [base, run]),
    directions,
  );
  // Resuming plays the unscored ones again.
  for (const result of resume?.results() ?? []) if (passedOf(result) !== null) sequentialStop.add(result);
  return sequentialStop;
}
