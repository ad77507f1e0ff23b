import { defineProject } from '../../src/project/load.ts';
import { folderWith } from './folders.ts';

export const TOOLS = `
export const state = { bookings: [], notes: [] };
export default {
  book: {
    parameters: { type: 'object', properties: { to: {}, price: {} } },
    apply: (state, args) => ({ reference: state.bookings.push(args) }),
  },
  note: { apply: (state, args) => ({ count: state.notes.push(args) }) },
};`;

/** A user that never runs out of things to say. */
export const CHATTY = { provider: 'rules', rules: [{ when: '.', say: 'go on' }], stall_after: 1000 };

export function scenario(id, more = {}) {
  return { id, persona: 'A traveller.', goal: { book: { to: 'OSL' } }, opening_utterance: 'to oslo', ...more };
}

export function projectOf(scenarios, { files = {}, user = CHATTY, system = {}, ...settings } = {}) {
  const root = folderWith({ 'tools.mjs': TOOLS, 'scenarios.json': scenarios, ...files });
  return defineProject(
    { scenarios: 'scenarios.json', tools: './tools.mjs', system: { ...system, simulated_user: user }, ...settings },
    root,
  );
}

export function turnOf({ messages }) {
  return messages.filter(({ role }) => role === 'user').length;
}
