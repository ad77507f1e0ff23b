import { goalVerdict } from '../../../check/goal/goal.ts';
import type { Mutation } from '../mutation.ts';

const NOTHING = 'I see.';

export const doesNothing: Mutation = {
  name: 'does_nothing',
  runsAgent: false,
  prepare({ history, observes }) {
    const { missing = [] } = goalVerdict(history.upTo(-1));
    // Where the goal takes a tool call, more turns would cost model calls and could change nothing.
    const cannotPass =
      typeof history.input.scenario.goal !== 'string' &&
      missing.some(({ part }) => part !== 'checker' && !(part === 'state' && observes));
    // The same greeting lets the user's opening replay.
    const greeting = history.exchanges.find(({ turn }) => turn === 0)?.agent || undefined;
    return (note) => ({
      agent() {
        note(`only said "${NOTHING}"`);
        return { greeting, send: () => ({ text: NOTHING, end: cannotPass }) };
      },
    });
  },
};
