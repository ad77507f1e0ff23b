import type { ScenarioInput } from 'sparring';
import { scenarioOf } from '../tasks.ts';
import { recordings } from './recordings.ts';

/** One scenario per recorded conversation, with every line and call of the user's scripted. */
export default recordings.map(({ task, turns }, index): ScenarioInput => {
  const numbered = turns.map(({ user }, earlier) => ({ at_turn: earlier + 1, ...user }));
  return {
    ...scenarioOf(task),
    id: `recording-${String(index).padStart(4, '0')}`,
    context: { recording: index },
    interruptions: numbered.map(({ at_turn, text }) => ({ at_turn, utterance: text || '…' })),
    user_calls: numbered.flatMap(({ at_turn, calls }) =>
      calls.map(({ name, arguments: args }) => ({ at_turn, call: name, args })),
    ),
    max_turns: turns.length,
  };
});
