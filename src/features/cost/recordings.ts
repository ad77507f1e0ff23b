import { Cassette } from '../../cassette/cassette.ts';
import { Recorder } from '../../cassette/recorder.ts';
import type { Recording } from '../../cassette/recording.ts';
import { UsageTracker } from '../../cassette/usage-tracker.ts';
import { askGoal } from '../../judge/goal-question.ts';
import type { Project } from '../../project/project.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Simulator } from '../../user/simulator.ts';
import { intercept } from './intercept.ts';

export interface Recordings {
  all: readonly Recording[];
  /** Those that these simulators would look for, with the scenario and the clock as they are now. */
  fresh: Recording[];
  /** Those that they surely would not. Of a judge's, and of facts that a setup hook adds, nothing is known. */
  stale: Recording[];
}

/** Reads a scenario's cassette. It asks each simulator for a turn, and notes the key's setup in place of calling. */
export async function readRecordings(
  scenario: Scenario,
  project: Project,
  simulators: readonly Simulator[],
): Promise<Recordings> {
  const cassette = new Cassette(scenario.id, { folder: project.cassetteFolder, mode: 'replay' });
  const { goal, facts, context } = scenario;
  const setups = new Set<string>();
  for (const { userFor, goalJudge, maxTurns } of cassette.earlier.length > 0 ? simulators : []) {
    const recorder = new Recorder(cassette, project.masks, new UsageTracker());
    recorder.masker.learn([facts, context]);
    setups.add(recorder.digestOf([scenario.now ?? project.settings.now ?? null, context]));
    intercept(recorder, () => async ({ setup }) => {
      setups.add(setup);
      return { reply: {} as never, replayed: true };
    });
    const user = userFor({ scenario, facts, replicate: 0, recorder, signal: AbortSignal.abort(), onDiscard: () => {} });
    // Past the limit, no line is scripted.
    await user({ turn: (scenario.max_turns ?? maxTurns) + 1, messages: [], satisfied: false });
    if (goalJudge && typeof goal === 'string') await askGoal(goalJudge, { goal, facts, events: [], recorder });
  }
  const all = cassette.earlier;
  const isKnown = ({ kind }: Recording): boolean => kind === 'tools' || (kind !== 'judge' && !project.hooks.setup);
  return {
    all,
    fresh: all.filter(({ setup }) => setups.has(setup)),
    stale: all.filter((recording) => isKnown(recording) && !setups.has(recording.setup)),
  };
}
