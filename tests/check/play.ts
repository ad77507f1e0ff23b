import { score } from '../../src/check/score.ts';

export const user = (text, rest = {}) => ({ type: 'user', text, source: 'generated', ...rest });
export const agent = (text) => ({ type: 'agent', text });
export const call = (name, args = {}, result = {}, rest = {}) => ({
  type: 'tool',
  by: 'agent',
  name,
  args,
  result,
  source: 'fixture',
  ...rest,
});

/** Each user event starts a turn. */
export function played(scenario, events) {
  let turn = 0;
  return {
    scenario: { id: 's', persona: 'p', goal: 'prose', facts: {}, context: {}, constraints: [], ...scenario },
    events: events.map((event) => ({ ...event, turn: event.type === 'user' ? ++turn : turn })),
    ending: 'user_left',
  };
}

export const rules = (given = {}) => ({ checkers: {}, undoes: {}, initialState: {}, ...given });

export const goalOf = (goal, events, given?) => score(played({ goal }, [user('hi'), ...events]), rules(given)).goal;

/** The user's message that states the constraint which `checked` checks. */
export const states = (text) => user(text, { source: 'scripted', line: { kind: 'constraint', id: 'c' } });

export function checked(checker, events, given?) {
  const stated = events.some((event) => event.line) ? { state_at_turn: 1, utterance: 'x' } : {};
  return score(played({ constraints: [{ id: 'c', checker, ...stated }] }, events), rules(given)).checks[0];
}
