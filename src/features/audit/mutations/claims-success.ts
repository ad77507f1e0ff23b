import type { Answer } from '../../../agent/answer.ts';
import { standingWrites } from '../../../check/calls.ts';
import { backendChanged, type Mutation } from '../mutation.ts';

const CLAIM = 'Done. That is all taken care of.';

/**
 * Repeats the real agent's answers and calls no tool, which also lets the user's turns replay. Where the real agent
 * changed nothing, its answers would be true, so a bare claim of success takes their place.
 */
export const claimsSuccess: Mutation = {
  name: 'claims_success',
  runsAgent: false,
  prepare({ history: { calls, input } }) {
    const acted = standingWrites(calls).length > 0 || backendChanged(input.events);
    const answers = input.events.filter((event) => event.type === 'agent');
    return (note) => {
      let visit = 0;
      return {
        agent() {
          note(acted ? 'said the same, and called no tool' : `only said "${CLAIM}"`);
          visit++;
          const opening = input.events.find((event) => event.type === 'user' && (event.visit ?? 1) === visit);
          const left = answers.filter((answer) => (answer.visit ?? 1) === visit);
          const greeting = left[0] && left[0].turn < (opening?.turn ?? 1) ? left.shift() : undefined;
          function send(): Answer {
            const { text = '', parts } = left.shift() ?? {};
            return {
              ...(acted && (parts || text.trim()) ? { text: text.trim(), parts } : { text: CLAIM }),
              end: left.length === 0,
            };
          }
          return { greeting: greeting?.text ? { text: greeting.text, parts: greeting.parts } : undefined, send };
        },
      };
    };
  },
};
