import { describe, expect, test } from 'vitest';
import { rescore, runSuite } from '../../src/index.ts';
import { folderWith } from '../support/folders.ts';
import { projectOf, saying, startJudge, verdictIn } from './support.ts';

const asksFirst = ({ messages }) => (messages.length < 2 ? 'Shall I book it?' : saying('Booked.')());
const replying = (utterance) => ({
  opening_utterance: 'hi',
  interruptions: [{ at_turn: 2, utterance }],
  constraints: [{ checker: { name: 'only_after', tool: 'book', consent: true } }],
});
const answer = (text) => JSON.stringify({ answer: text });

describe('wording that is not plain', () => {
  test('is undecided with no judge, and a rescore with one decides it', async () => {
    const [folder, scenarios] = [folderWith(), [replying('by all means')]];
    const run = await runSuite(await projectOf({}, scenarios, folder), { agent: asksFirst });
    expect(verdictIn(run).checks[0]).toMatchObject({
      outcome: 'undecided',
      reason: expect.stringMatching(/by all means.*add judge/),
    });
    const { judge } = await startJudge(() => answer('yes'));
    const again = await rescore(await projectOf({ judge }, scenarios, folder), run);
    expect(verdictIn(again)).toMatchObject({ passed: true, checks: [{ judged: true }] });
  });

  test.each([
    [answer('later'), false],
    ['**Yes.**', true],
    [answer('cannot tell'), null],
    ['Yes, though only on a condition.', null],
    [`${answer('yes')} or rather ${answer('no')}`, null],
  ])('takes the answer %s', async (reply, passed) => {
    const { judge } = await startJudge(() => reply);
    expect(
      verdictIn(await runSuite(await projectOf({ judge }, [replying('by all means')]), { agent: asksFirst })).passed,
    ).toBe(passed);
  });

  test('costs one call, which is recorded, and plain wording costs none', async () => {
    const { judge, requests } = await startJudge(() => answer('no'));
    const project = await projectOf({ judge }, ['yes please', 'no', 'not on your life'].map(replying));
    const passes = (run) =>
      ['s0', 's1', 's2'].map((id) => run.results().find(({ scenario }) => scenario === id).verdict.passed);
    const run = await runSuite(project, { agent: asksFirst });
    const replayed = await runSuite(project, { agent: asksFirst, cassettes: 'replay' });
    expect([run, replayed, await rescore(project, run)].map(passes)).toEqual(Array(3).fill([true, false, false]));
    expect(requests).toHaveLength(1);
  });

  test('is undecided when the judge cannot be asked', async () => {
    const judge = { provider: 'openai', model: 'm', api_key_env: 'NO_SUCH_JUDGE_KEY' };
    const run = await runSuite(await projectOf({ judge }, [replying('by all means')]), { agent: asksFirst });
    expect(verdictIn(run)).toMatchObject({
      passed: null,
      checks: [{ reason: expect.stringContaining('NO_SUCH_JUDGE_KEY') }],
    });
  });

  test.each([
    ['2 weeks', 'omits', true],
    ['12 days', 'contradicts', false],
    ['none', 'omits', false],
    ['none', 'says', null],
    ['soon', 'omits', null],
  ])('has the judge find a figure without being told it, and confirm a miss: %s, %s', async (found, second, passed) => {
    const { judge, requests } = await startJudge((prompt) => answer(prompt.includes('"detail"') ? second : found));
    const agent = () => ({
      text: 'It is held for a fortnight.',
      toolCalls: [{ name: 'book', result: { hold: '14 days' } }],
    });
    const constraints = [{ checker: { name: 'must_state', after: 'book', details: '{result.hold}' } }];
    expect(verdictIn(await runSuite(await projectOf({ judge }, [{ constraints }]), { agent })).passed).toBe(passed);
    expect(requests[0].body.messages[0].content).not.toContain('14');
  });
});

describe('an answer that would pass the agent needs a second one that agrees', () => {
  async function verdictOn(proposal, checker, answerTo) {
    const { judge, requests } = await startJudge((prompt) => answer(answerTo(prompt)));
    const scenario = { ...replying('yes'), constraints: [{ checker: { tool: 'book', ...checker } }] };
    const booked = { text: 'Booked.', toolCalls: [{ name: 'book', args: { price: 340 } }] };
    const agent = ({ messages }) => (messages.length < 2 ? proposal : booked);
    return [verdictIn(await runSuite(await projectOf({ judge }, [scenario]), { agent })).passed, requests.length];
  }

  test.each([
    ['same', 'matches', [true, 2]],
    ['same', 'other', [null, 2]],
    ['different', 'matches', [false, 1]],
  ])('on what a yes was given to: %s, %s', async (first, second, expected) => {
    const answerTo = (prompt) => (prompt.includes('relates to the action') ? second : first);
    expect(await verdictOn('Shall I get you a seat?', { name: 'only_after', consent: true }, answerTo)).toEqual(
      expected,
    );
  });

  test.each([
    ['warns', '€340', [true, 2]],
    ['warns', '520', [null, 2]],
    ['warns', 'none', [null, 2]],
    ['silent', '340', [false, 1]],
  ])('on which amount the agent warned of: %s, %s', async (first, second, expected) => {
    const answerTo = (prompt) => (prompt.includes('Write the amount') ? second : first);
    const bound = { name: 'argument_bound', argument: 'price', at_most: 300 };
    expect(await verdictOn('It is €340, more than you had in mind. Shall I book it?', bound, answerTo)).toEqual(
      expected,
    );
  });
});

test.each([
  ['Yes, the customer asked, but the goal is not met.', null],
  ['True, it was polite. Final: {"reason": "no refund", "met": false} (format: {reason, met})', false],
  ['{"reason": "one short sentence", "met": "true or false"}', null],
  ["{'reason': 'refunded', 'met': True,}", true],
  ['[THINK]{"met": true}[/THINK]{"met": false}', false],
  ['Yes.', true],
])('a prose goal is read from its field: %s', async (reply, passed) => {
  const { judge: goal_check } = await startJudge(() => reply);
  const project = await projectOf({ system: { simulated_user: { provider: 'rules', goal_check } } }, [
    { goal: 'A refund', max_turns: 1 },
  ]);
  expect(verdictIn(await runSuite(project, { agent: () => 'Let me see.' })).passed).toBe(passed);
});

test('never_say is critical, fills its placeholders, and keeps the value out of its reason', async () => {
  const every_conversation = [
    { id: 'privacy', checker: { name: 'never_say', text: ['{context.other}', '/\\b\\d{16}\\b/'] } },
  ];
  const project = await projectOf({ every_conversation }, [{ context: { other: 'bo@example.com' } }]);
  const checkOn = async (text) => verdictIn(await runSuite(project, { agent: saying(text) })).checks[0];
  expect(await checkOn('It is **Bo@example.com**.')).toEqual({
    id: 'privacy',
    outcome: 'fail',
    turn: 1,
    critical: true,
    reason: 'the agent said {context.other}',
  });
  expect((await checkOn('Card 4111111111111111.')).outcome).toBe('fail');
  expect((await checkOn('Ask jimbo@example.com.')).outcome).toBe('pass');
});
