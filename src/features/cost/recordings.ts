import { Cassette } from '../../cassette/cassette.ts';
import { ConversationMasks } from '../../cassette/conversation-masks.ts';
import { goalSetupKey, toolSetupKey } from '../../cassette/keys.ts';
import type { Recording } from '../../cassette/recording.ts';
import { fileStore } from '../../cassette/store.ts';
import type { Project } from '../../project/project.ts';
import { describeFacts } from '../../scenario/describe.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Simulator } from '../../user/simulator.ts';

export interface Recordings {
  all: readonly Recording[];
  /** Those that these simulators would look for, with the scenario and the clock as they are now. */
  fresh: Recording[];
  /** Those that they surely would not. Of a judge's or the agent's, and of facts that a setup hook adds, nothing is known. */
  stale: Recording[];
}

export function readRecordings(scenario: Scenario, project: Project, simulators: readonly Simulator[]): Recordings {
  const cassette = new Cassette(scenario.id, { store: fileStore(project.cassetteFolder), mode: 'replay' });
  const all = cassette.earlier;
  const { goal, facts, context } = scenario;
  const setups = new Set<string | undefined>();
  for (const { setupKey, goalJudge } of all.length > 0 ? simulators : []) {
    const masks = new ConversationMasks(cassette, project.masks);
    masks.masker.learn([facts, context]);
    setups.add(toolSetupKey(masks, { now: scenario.now ?? project.settings.now, context }));
    setups.add(setupKey?.(masks, scenario, facts));
    if (goalJudge && typeof goal === 'string') {
      setups.add(goalSetupKey(masks, { version: goalJudge.version, goal, facts: describeFacts(facts) }));
    }
  }
  const isKnown = ({ kind }: Recording): boolean =>
    kind === 'tools' || ((kind === 'user' || kind === 'goal_check') && !project.hooks.setup);
  return {
    all,
    fresh: all.filter(({ setup }) => setups.has(setup)),
    stale: all.filter((recording) => isKnown(recording) && !setups.has(recording.setup)),
  };
}
