import type { ScenarioInput } from 'sparring';
import { scenarioOf } from '../tasks.ts';
import { recordings } from './results.ts';

/** One scenario per recorded conversation, with every line of the user's scripted. */
export default recordings.map(
  ({ task, trial, turns }, index): ScenarioInput => ({
    ...scenarioOf(task),
    id: `retail-${task.id}-trial-${trial}`,
    context: { recording: index },
    opening_utterance: turns[0]?.user,
    interruptions: turns.slice(1).map(({ user }, later) => ({ at_turn: later + 2, utterance: user })),
    max_turns: turns.length,
  }),
);
