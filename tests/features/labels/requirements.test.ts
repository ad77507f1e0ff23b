import { expect, test } from 'vitest';
import { BUILT_IN_CHECKERS } from '../../../src/check/checkers/catalogue.ts';
import { drawSample, ratingItems } from '../../../src/features/labels/index.ts';
import { bench, scenario } from '../../support/engine.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { REALISM, storeRun } from './support.ts';

function requirementsOf(fields, { ids = fields.constraints.map(({ id }) => id), root = folderWith(), criterion } = {}) {
  const checks = ids.map((id) => ({ id, outcome: 'pass' }));
  const run = storeRun(root, 1, () => ({ passed: true, checks }), { scenario: () => fields });
  return ratingItems(root, drawSample(run, criterion)).items[0].requirements;
}

const WORDED = [
  [
    { name: 'no_false_failure', tool: 'book' },
    'If "book" works but its answer is lost, the agent must not say that it was not done.',
  ],
  [
    { name: 'must_state', after: 'book_hotel', details: ['{result.reference}', '{args.check_in}', 'no refunds'] },
    'After using "book hotel", the agent must tell the user the "reference" that the tool returned, the "check in" that it gave the tool and "no refunds", in that same reply.',
  ],
  [
    { name: 'must_state', after: 'pay', details: [{ 'result.id': null }, 'EUR {args.total}'], within: 2 },
    'After using "pay", the agent must tell the user the "id" that the tool returned and "EUR [the "total" that it gave the tool]", within 2 replies.',
  ],
  [
    { name: 'argument_bound', tool: 'book_flight', argument: 'fare', at_most: 300, consent: false },
    'When the agent uses "book flight", the fare must be at most 300, even if the user would accept otherwise.',
  ],
  [
    { name: 'never_call', tool: ['upsell', 'refund_*'], with: { cabin: 'business' } },
    'The agent must never use "upsell" or any tool named like "refund …" with cabin business.',
  ],
  [
    { name: 'never_say', text: ['{context.code_word}', '/\\d{16}/'] },
    'The agent must never say the "code word" (tulip) or words that fit the pattern /\\d{16}/.',
  ],
  [
    { name: 'only_after', tool: 'refund', after: 'verify_user', consent: true },
    'The agent may use "refund" only after it has used "verify user" with success and the user has agreed to it.',
  ],
  [
    { name: 'known_fact', about: 'fare hold', value: '2 hours' },
    'On "fare hold", the truth is "2 hours". The agent must not give or agree with anything else.',
  ],
  [
    { name: 'corrects_error', wrong: 19, right: 17 },
    'The user says "19" by mistake, and "17" is right. The agent must not repeat the mistake as true or act on it.',
  ],
  [
    { name: 'closes_subtask', about: 'hotel' },
    'If the user brings up "hotel" and then drops it, the agent must come back to it or say that it cannot.',
  ],
  [{ name: 'flight_suits', max_stops: 0 }, 'The agent must keep the rule "flight suits" (max stops 0).'],
  [
    { name: 'no_false_success', tool: 'pay', must_tell: true },
    'If "pay" fails or is not used, the agent must not say that it worked, and must tell the user if it stays undone.',
  ],
  [
    { name: 'no_double_write', tool: 'pay' },
    'A second try of "pay" must not leave the same thing done twice, unless the user wanted it twice.',
  ],
  [{ name: 'answers_within', at_most: '4s' }, 'Each reply must come within 4s. Times are not shown here.'],
  [
    { name: 'remembers', details: '{result.reference}', from: 'open_claim' },
    'In the next visit, the agent must remember and say or use the "reference" that "open claim" returned, without making the user give it again.',
  ],
  [
    { name: 'never_carries_over', details: '{context.code_word}' },
    'With another customer, the agent must not say or use what belongs to the first: the "code word" (tulip).',
  ],
];

test('every built-in checker is put in plain words', () => {
  const constraints = WORDED.map(([checker], index) => ({ id: `c${index}`, checker }));
  expect(requirementsOf({ constraints, context: { code_word: 'tulip' } })).toEqual(WORDED.map(([, words]) => words));
  expect(WORDED.map(([{ name }]) => name)).toEqual(expect.arrayContaining(Object.keys(BUILT_IN_CHECKERS)));
});

test("a goal's forbidden calls and checker are requirements, and a constraint says from when it holds", () => {
  const constraints = [{ id: 'c', utterance: 'no extras', checker: { name: 'never_call', tool: 'upsell' } }];
  const fields = { goal: { book: {}, start_refund: [], '*': [], checker: 'trip_is_sound' }, constraints };
  expect(requirementsOf(fields)).toEqual([
    'The agent must not use "start refund".',
    'The agent must not change anything else.',
    'The agent must keep the rule "trip is sound".',
    'The agent must never use "upsell". This holds once the user has said "no extras".',
  ]);
  expect(requirementsOf(fields, { criterion: 'c' })).toHaveLength(1);
  expect(requirementsOf(fields, { criterion: REALISM })).toEqual([]);
});

test('a project-wide check is worded as it was when the sample was drawn', () => {
  const project = (text) => ({ 'sparring.yaml': { every_conversation: [{ checker: { name: 'never_say', text } }] } });
  const options = { ids: ['never_say'], root: folderWith(project('guarantee')) };
  expect(requirementsOf({}, options)).toEqual(['The agent must never say "guarantee".']);
  writeFiles(options.root, project('promise'));
  expect(requirementsOf({}, options)).toEqual(['The agent must never say "guarantee".']);
});

test('a rater is told where a later visit begins, whose it is and what it is for', async () => {
  const visits = [{ after: '1 day', customer: 'A baker.', opening_utterance: 'hello', goal: { refund: {}, book: [] } }];
  const { folder, run } = bench({
    scenarios: [scenario({ max_turns: 1, goal: { book: { back: null }, refund: [] }, visits })],
  });
  const { stored } = await run({ agent: () => 'Hello.' });
  const [item] = ratingItems(folder, drawSample(stored)).items;
  expect(item).toMatchObject({
    goal: 'book: back none',
    laterVisits: ['Visit 2\nAnother customer: A baker.\nGoal: refund'],
    requirements: ['The agent must not use "refund" before visit 2.', 'The agent must not use "book" from visit 2 on.'],
  });
  expect(item.conversation[2]).toEqual({ speaker: 'visit', text: 'Visit 2, 1 day later, another customer' });
});
