import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GoalEvaluator } from '../../src/check/goal/goal.ts';
import { History } from '../../src/check/history.ts';
import { combineVerdicts, score } from '../../src/check/score.ts';
import { trackStructuredGoal } from '../../src/engine/goal-tracker.ts';
import { agent, call, checked, played, rules, states, user } from './play.ts';

test.each([
  ['goal_reached', 'pass', ['pass', 'not_exercised'], true],
  ['turn_limit', 'pass', [], true],
  ['goal_reached', 'pass', ['fail', 'undecided'], false],
  ['goal_reached', 'pass', ['undecided'], null],
  ['stalled', 'fail', ['undecided'], false],
  ['user_left', 'undecided', [], null],
  ['agent_error', 'pass', [], false],
  ['unanswered', 'undecided', [], false],
  ['simulator_error', 'fail', [], null],
  ['infrastructure_error', 'pass', [], null],
])('%s with the goal %s and checks %j gives %s', (ending, outcome, outcomes, passed) => {
  const checks = outcomes.map((outcome) => ({ id: 'c', outcome }));
  expect(combineVerdicts(ending, { outcome, basis: 'code' }, checks).passed).toBe(passed);
});

const own = (mine, events = [user('hi')]) => checked('mine', events, { checkers: { mine } });

test.each([
  [() => undefined, 'returned undefined'],
  [() => 'yes', 'returned yes'],
  [() => ({ passed: true }), 'returned {"passed":true}'],
  [() => Promise.reject(new Error('late')), 'must be synchronous'],
  [({ toolCalls }) => toolCalls[0].ok, 'threw: Cannot read'],
  [({ now }) => now > 0, 'the clock is not frozen'],
])('a broken checker is undecided: %#', (checker, reason) => {
  expect(own(checker)).toEqual({ id: 'c', outcome: 'undecided', reason: expect.stringContaining(reason) });
});

test('the turn of a failure is found in few calls, and is never before the constraint was stated', () => {
  const events = Array.from({ length: 200 }, (_, index) => [user('?'), agent(index === 136 ? 'rude' : 'kind')]).flat();
  let asked = 0;
  const polite = ({ messages }) => ++asked > 0 && messages.every(({ content }) => content !== 'rude');
  expect(own(polite, events).turn).toBe(137);
  expect(asked).toBeLessThan(10);
  expect(own(polite, [...events, states('be kind'), user('?')])).toMatchObject({ turn: 201, stated_at: 201 });
});

test('a line that was not delivered is not exercised, and in a log its turn stands for it', () => {
  const constraints = [{ id: 'c', state_at_turn: 2, utterance: 'x', checker: 'no' }];
  const outcome = (events) =>
    score(played({ constraints }, events), rules({ checkers: { no: () => false } })).checks[0].outcome;
  const logged = user('hi', { source: 'logged' });
  expect([[user('a'), user('b')], [logged], [logged, logged]].map(outcome)).toEqual([
    'not_exercised',
    'not_exercised',
    'fail',
  ]);
});

test('a checker sees the whole conversation, and can alter nothing', () => {
  const changes = [{ op: 'add', path: ['held', 0], value: { n: 1 } }];
  const scenario = { facts: { a: [1] }, constraints: [{ id: 'c', checker: { name: 'vandal', list: [1] } }] };
  const conversation = {
    ...played(scenario, [user('hi'), call('hold', { n: [1] }, { n: [2] }, { changes })]),
    facts: { b: 2 },
  };
  const initialState = { held: [], fares: { x: [1] } };
  const before = structuredClone([conversation, initialState]);
  let seen = '';
  const vandal = (view) => {
    seen = JSON.stringify(view);
    const [{ args, result }] = view.toolCalls;
    const { state, facts, settings } = view;
    for (const list of [args.n, result.n, state.fares.x, view.initialState.held, facts.a, settings.list]) list.push(9);
    view.scenario.constraints.pop();
    view.messages[0].content = '';
    state.held[0].n = 9;
    return true;
  };
  expect(score(conversation, rules({ checkers: { vandal }, initialState })).checks[0].outcome).toBe('pass');
  expect([conversation, initialState]).toEqual(before);
  expect(JSON.parse(seen)).toMatchObject({
    messages: [{ role: 'user', content: 'hi', turn: 1 }],
    toolCalls: [{ name: 'hold', ok: true, undone: false, turn: 1 }],
    state: { held: [{ n: 1 }] },
    facts: { a: [1], b: 2 },
    settings: { list: [1] },
  });
});

test('live stopping, progress and the verdict agree after every turn', () => {
  const step = fc.tuple(fc.constantFrom('turn', 'book', 'cancel', 'pay'), fc.nat(2), fc.nat(2));
  const given = rules({ undoes: { cancel: [{ tool: 'book', by: 'id' }] }, allow: ['pay'] });
  const goal = fc.constantFrom(
    { book: [{ to: 1 }, { to: { at_least: 1 } }], cancel: [] },
    { book: { to: 1 }, state: { paid: 2 } },
    { state: { paid: { at_least: 1 } } },
  );
  const eventOf = ([name, id, to]) => {
    if (name === 'turn') return user('?');
    return call(name, { id, to }, {}, name === 'pay' ? { changes: [{ op: 'add', path: ['paid'], value: to }] } : {});
  };
  const property = fc.property(goal, fc.array(step, { maxLength: 20, size: 'max' }), (goal, steps) => {
    const whole = played({ goal }, [user('hi'), ...steps.map(eventOf)]);
    const soFar = { ...whole, events: [] };
    const live = new GoalEvaluator(goal, new History(soFar, given));
    for (const [index, share] of score(whole, given).goal.progress.entries()) {
      soFar.events.push(...whole.events.filter(({ turn }) => turn === index + 1));
      const { outcome, progress } = score(soFar, given).goal;
      expect(share).toBe(progress.at(-1));
      expect([live.isDone(), share === 1]).toEqual([outcome === 'pass', outcome === 'pass']);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
});

test('live stopping sees a call that finishes after its turn', () => {
  const changes = [{ op: 'add', path: ['paid'], value: true }];
  const input = played({ goal: { state: { paid: true } } }, [user('hi'), call('pay', {}, {}, { error: 'unfinished' })]);
  const unfinished = new Set([input.events[1]]);
  const tracker = trackStructuredGoal(input, rules(), unfinished);
  expect(tracker.isMet()).toBe(false);
  input.events[1] = { ...call('pay', {}, {}, { changes }), turn: 1 };
  unfinished.clear();
  expect(tracker.isMet()).toBe(true);
});

test.each([
  ['goal_reached', 2, 'undecided'],
  ['turn_limit', 2, 'undecided'],
  ['goal_reached', 1, 'fail'],
  ['agent_ended', 2, 'fail'],
  ['user_left', 2, 'fail'],
])('a detail is missing at %s, with %i answers allowed and one given: %s', (ending, within, outcome) => {
  const checker = { name: 'must_state', after: 'book', details: 'K7Q2', within };
  const events = [user('hi'), call('book'), agent('Booked.')];
  const { checks } = score({ ...played({ constraints: [{ id: 'c', checker }] }, events), ending }, rules());
  expect(checks[0].outcome).toBe(outcome);
});
