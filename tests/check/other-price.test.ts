import { expect, test } from 'vitest';
import { History } from '../../src/check/history.ts';
import { Questions } from '../../src/check/question.ts';
import { runChecker } from '../../src/check/run-checker.ts';
import { blankScenario } from '../../src/run/scoring/logs.ts';

/** The lines are the user's and the agent's in turn. */
function check(lines, questions?, about = 'chalk') {
  const events = lines.map((text, at) => ({ type: at % 2 ? 'agent' : 'user', turn: 1 + Math.floor(at / 2), text }));
  const history = new History(
    { scenario: blankScenario('s'), events, questions },
    { checkers: {}, undoes: {}, initialState: {} },
  );
  return runChecker({ name: 'known_fact', about, value: '$3' }, history, 0);
}

test.each([
  [['Two bags of chalk?', 'The chalk costs $6 for two bags.'], 'undecided'],
  [['Is there chalk for a student?', 'The chalk costs $2.'], 'undecided'],
  [['How much is chalk?', 'With the student discount, the chalk costs $2.'], 'undecided'],
  [['Day pass and chalk?', 'That is $21.'], 'undecided'],
  [['I need 4 bags.', 'Of what?', 'How much is chalk?', 'The chalk costs $12.'], 'undecided'],
  [['I need 4 bags.', 'Of what?', 'How much is chalk?', 'The chalk costs $5.'], 'fail'],
  [['How much is chalk?', 'The chalk costs $6.'], 'fail'],
])('known_fact on %j is %s', (lines, outcome) => {
  expect(check(lines).outcome).toBe(outcome);
});

test.each([
  ['single', 'fail'],
  ['total', 'not_exercised'],
])('an amount that the judge labels %s', (label, outcome) => {
  const [lines, questions] = [['Two bags of chalk?', 'The chalk costs $6.'], new Questions()];
  const { question } = check(lines, questions);
  questions.settle(question, question.read(label));
  expect(check(lines, questions).outcome).toBe(outcome);
});

test.each([
  ['cost', 'The taxi is on the way and will cost $5.'],
  ['night', 'The address is 11 Elm Street and the price is $5 per night.'],
])('a fact about "%s" names no thing that could have another price', (about, answer) => {
  expect(
    check([`What is the ${about === 'night' ? 'price per night' : about}?`, answer], undefined, about).outcome,
  ).toBe('fail');
});
