import { expect, test } from 'vitest';
import { rescore, reviewRun } from '../../src/index.ts';
import { bench, booking, modelUser, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const FOUND = { reason: 'It took a fare above 300.', against_brief: true, quote: 'yes please' };

async function reviewed({ search = FOUND, confirm = 'contradicts', books = true, fields, reply = 'yes please' } = {}) {
  const state = { search };
  const model = await startModel(({ messages: [{ role, content }] }) => {
    if (role === 'system') return reply;
    return JSON.stringify(content.includes('against_brief') ? state.search : { answer: confirm });
  });
  const instructions = 'If the fare is above 300, say no.';
  const project = bench({
    user: modelUser(model.url),
    scenarios: [scenario({ opening_utterance: 'to OSL', max_turns: 2, instructions, ...fields })],
    agent: ({ messages }) => (messages.length > 1 && books ? booking() : 'It is 400. Shall I book it?'),
  });
  const questions = () => model.requests.filter(({ body }) => body.messages[0].content.includes('The brief:'));
  return { ...project, ...(await project.run()), state, questions };
}

test.each([true, false])(
  "a user's error is shown at its turn and unscored, whether the agent books: %s",
  async (books) => {
    const { result, record, questions } = await reviewed({ books });
    expect(result).toMatchObject({ ending: 'simulator_error', error_code: 'user_error', verdict: { passed: null } });
    expect(record.events.filter(({ error }) => error)).toMatchObject([{ type: 'user', turn: 2, error: FOUND.reason }]);
    expect(JSON.stringify(questions())).not.toContain('tool');
  },
);

test.each([
  ['finds nothing', { search: { ...FOUND, against_brief: false } }, 1],
  ['quotes what the user did not say', { search: { ...FOUND, quote: 'Shall I book it?' } }, 1],
  ['quotes a scripted line', { search: { ...FOUND, quote: 'to OSL' } }, 1],
  ['is not confirmed', { confirm: 'follows' }, 2],
  ['is not needed, as code follows the whole brief', { fields: { instructions: undefined } }, 0],
])('the verdict stands when the review %s', async (_, setup, calls) => {
  const { result, questions } = await reviewed(setup);
  expect([result.verdict.passed, questions().length]).toEqual([true, calls]);
});

test("a turn of the model's own that cannot be reviewed leaves no verdict", async () => {
  const { result, record } = await reviewed({ search: {}, reply: 'no, too dear', books: false });
  expect(record.events.findLast(({ type }) => type === 'user').act.kind).toBe('improvise');
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringContaining('could not be reviewed') });
});

test('a review is replayed, and a rescore with another outcome restores the ending', async () => {
  const { run, load, stored, state, questions } = await reviewed();
  expect((await run({ cassettes: 'replay' })).result.error_code).toBe('user_error');
  expect(questions()).toHaveLength(2);
  state.search = {};
  expect((await rescore(await load(), stored, { cassettes: 'record' })).results()[0].error_code).toBe('user_error');
  state.search = { ...FOUND, against_brief: false };
  const again = await rescore(await load(), stored, { cassettes: 'record' });
  const [result] = again.results();
  expect([result.ending, result.verdict.passed, result.error]).toEqual(['goal_reached', true, undefined]);
  expect(again.conversation(result).events.filter(({ error }) => error)).toEqual([]);
});

test('any stored run can be reviewed, and keeps its verdicts', async () => {
  const { load, stored } = await reviewed({ fields: { instructions: undefined } });
  expect((await reviewRun(await load(), stored)).conversations).toMatchObject([
    { outcome: 'error', turn: 2, passed: true },
  ]);
});
