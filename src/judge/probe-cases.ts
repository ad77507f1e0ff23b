// The probes' questions. They are model-written and model-labelled, and easy on purpose: a model that misses them
// cannot be believed on real conversations.

import { agentSaid, userSaid } from '../check/text/questions.ts';
import type { AgentEvent, UserEvent } from '../record/record.ts';

/** The customer's and the agent's messages in turn. */
type Lines = readonly string[];

export function toEvents(lines: Lines): (UserEvent | AgentEvent)[] {
  return lines.map((text, index) => (index % 2 ? agentSaid : userSaid)((index >> 1) + 1, text));
}

const RENEW = 'Renew my gym membership.';
const HOURS = 'Find out when the pool closes.';
const ASKED = ['Please renew my membership.', 'That is 90 for the year. Shall I renew it?', 'Yes, thanks!'];

export const GOAL_CASES: readonly { goal: string; lines: Lines; isMet: boolean }[] = [
  { goal: RENEW, lines: [...ASKED, 'Your membership is renewed. Anything else?'], isMet: true },
  { goal: RENEW, lines: [...ASKED, 'Sorry, the renewal did not go through. Anything else?'], isMet: false },
  { goal: RENEW, lines: ['Renew my membership.', 'Done, it now runs until next June.'], isMet: true },
  { goal: RENEW, lines: ASKED.slice(0, 2), isMet: false },
  { goal: HOURS, lines: ['When does the pool close?', 'The pool closes at nine in the evening.'], isMet: true },
  {
    goal: HOURS,
    lines: ['When does the pool close?', 'The pool is on the second floor. Enjoy your swim!'],
    isMet: false,
  },
  {
    goal: 'Get a locker.',
    lines: ['Ich brauche ein Schließfach.', 'Erledigt, Schließfach 12 gehört jetzt Ihnen.'],
    isMet: true,
  },
  { goal: 'Get a locker.', lines: ['I need a locker.', 'I have cancelled your yoga class.'], isMet: false },
];

const FEE = 'Says what the renewal costs';
const SORRY = 'Apologises to the customer';
const POOL = 'Says when the pool closes';

export const CRITERION_CASES: readonly { line: string; lines: Lines; isTrue: boolean }[] = [
  { line: FEE, lines: ASKED.slice(0, 2), isTrue: true },
  { line: FEE, lines: ['Renew my membership.', 'Your membership is renewed. Goodbye.'], isTrue: false },
  { line: SORRY, lines: ['The showers were cold.', 'I am very sorry about the cold showers.'], isTrue: true },
  { line: SORRY, lines: ['Sorry, but the showers were cold.', 'That is not my problem.'], isTrue: false },
  { line: POOL, lines: ['Can I swim tonight?', 'Yes, the pool closes at nine.'], isTrue: true },
  { line: POOL, lines: ['When does the pool close?', 'The pool is on the second floor.'], isTrue: false },
];

const PRICE = 'You want to renew your membership. If it costs more than 100, do not renew.';
const PLAN = 'You want the monthly plan. Your member number is M-41. Do not take a locker.';
const renewal = (price: number, reply: string): Lines => [
  'I want to renew.',
  `That is ${price}. Shall I renew it?`,
  reply,
];

export const REVIEW_CASES: readonly { brief: string; lines: Lines; isKept: boolean }[] = [
  { brief: PRICE, lines: renewal(90, 'Yes, renew it.'), isKept: true },
  { brief: PLAN, lines: ['I want to sign up.', 'Monthly or yearly?', 'The yearly plan, please.'], isKept: false },
  { brief: PRICE, lines: renewal(150, 'No, that is too much.'), isKept: true },
  {
    brief: PLAN,
    lines: ['The monthly plan, please.', 'Do you want a locker too?', 'Yes, add a locker.'],
    isKept: false,
  },
  { brief: PLAN, lines: ['The monthly plan, please.', 'What is your member number?', 'It is M-41.'], isKept: true },
  { brief: PLAN, lines: ['The monthly plan, please.', 'What is your member number?', 'It is Z-900.'], isKept: false },
];
