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
  prepare({ history: { exchanges, calls, input } }) {
    const acted = standingWrites(calls).length > 0 || backendChanged(input.events);
    const greeting = exchanges.find(({ turn }) => turn === 0)?.agent || undefined;
    const answers = exchanges.filter(({ turn }) => turn > 0).map(({ agent }) => (acted && agent.trim()) || CLAIM);
    return (note) => ({
      agent() {
        note(acted ? 'said the same, and called no tool' : `only said "${CLAIM}"`);
        const left = [...answers];
        return { greeting, send: () => ({ text: left.shift() ?? CLAIM, end: left.length === 0 }) };
      },
    });
  },
};
