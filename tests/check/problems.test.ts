import { expect, test } from 'vitest';
import { scenarioProblems } from '../../src/check/problems.ts';
import { toolsNamed } from '../../src/check/tools-named.ts';
import { played } from './play.ts';

const able = { checkers: { within_cap: () => true }, tools: ['book'], seesTools: true, observes: false };
const problems = (scenario, abilities = {}) =>
  scenarioProblems({ goal: 'prose', constraints: [], ...scenario }, { ...able, ...abilities })
    .map(({ path, message }) => `${path.join('.')}: ${message}`)
    .join('\n');

test.each([
  ['within_cup', 'checker: There is no checker "within_cup". Did you mean "within_cap"?'],
  [{ name: 'never_call', tol: 'x' }, 'checker.tol: Unknown setting. Did you mean "tool"?'],
  ['never_call', 'checker.tool: This setting is required.'],
  [{ name: 'never_call', tool: 'x', with: { n: { at_most: 'few' } } }, 'checker.with: At n.at_most: Give a number'],
  [{ name: 'argument_bound', tool: 'x', argument: 'n' }, 'checker: Give "at_most", "at_least" or both.'],
  [{ name: 'argument_bound', tool: 'x', argument: 'n', at_most: 'lots' }, 'checker.at_most: Give a number.'],
  [{ name: 'only_after', tool: 'x' }, 'Give "after" with a tool, or "consent: true".'],
  [{ name: 'must_state', after: 'x', details: ['a', '/(/'] }, 'checker.details.1: Invalid regular expression'],
  [{ name: 'must_state', after: 'x', details: '{reslt.ref}' }, 'A placeholder looks like'],
  [{ name: 'must_state', details: '{result.ref}' }, 'A placeholder needs "after"'],
  [{ name: 'known_fact', about: [], value: 2 }, 'checker.about: Give at least one.'],
  [{ name: 'corrects_error', wrong: '2', right: 2 }, 'are the same'],
])('the checker %j', (checker, message) => {
  expect(problems({ constraints: [{ id: 'c', checker }] })).toContain(message);
});

test.each([
  [{}, 'goal: The goal is empty.'],
  [{ book: 'OSL' }, 'goal.book: Give the values'],
  [{ book: [{}, 3] }, 'goal.book.1: Give the values'],
  [{ book: { price: { atMost: 3 } } }, 'goal.book.price.atMost: Unknown operator. Did you mean "at_most"?'],
  [{ book: { to: { one_of: 'OSL' } } }, 'goal.book.to.one_of: Give a list'],
  [{ book: { to: { matches: '(' } } }, 'goal.book.to.matches: Invalid regular expression'],
  [{ state: {} }, 'goal.state: Give the values'],
  [{ checker: 3 }, 'goal.checker: Give the name of a checker'],
])('the goal %j', (goal, message) => expect(problems({ goal })).toContain(message));

const scenario = {
  goal: { own_tool: [{ to: 'OSL' }, { day: 1 }], state: { paid: true }, checker: 'within_cap' },
  constraints: [
    { id: 'a', checker: { name: 'argument_bound', tool: 'book', argument: 'legs.price', at_most: 3 } },
    { id: 'b', checker: { name: 'known_fact', about: 'hold', value: '2 hours' } },
  ],
};

test('what needs tool calls or state is refused only where they cannot be seen', () => {
  const places = (abilities) => problems(scenario, abilities).match(/^[\w.]+/gm);
  expect(places({})).toBeNull();
  expect(places({ seesTools: false })).toEqual(['goal.state', 'goal.own_tool', 'constraints.0.checker']);
  expect(places({ seesTools: false, observes: true })).toEqual(['goal.own_tool', 'constraints.0.checker']);
});

test('the tools and arguments that a scenario names are listed', () => {
  expect(toolsNamed(scenario, able.checkers)).toEqual([
    { tool: 'own_tool', arguments: ['to', 'day'], isForbidden: false, path: ['goal', 'own_tool'] },
    { tool: 'book', arguments: ['legs'], path: ['constraints', 0, 'checker'] },
  ]);
});

test.each([['{facts.pin}'], [{ 'facts.pin': null }]])(
  'a placeholder that nothing fills is refused, quoted or not: %j',
  (text) => {
    const { scenario } = played({ constraints: [{ id: 'c', checker: { name: 'never_say', text } }] }, []);
    expect(scenarioProblems(scenario, able)).toMatchObject([{ message: expect.stringContaining('has no facts.pin') }]);
  },
);
