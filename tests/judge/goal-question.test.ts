import { expect, test, vi } from 'vitest';
import { Cassette } from '../../src/cassette/cassette.ts';
import { ConversationMasks } from '../../src/cassette/conversation-masks.ts';
import { Recorder } from '../../src/cassette/recorder.ts';
import { memoryStore } from '../../src/cassette/store.ts';
import { UsageTracker } from '../../src/cassette/usage-tracker.ts';
import { askGoal, decideGoal } from '../../src/judge/goal-question.ts';
import { Prober } from '../../src/judge/probe.ts';
import { noUsage } from '../../src/record/usage.ts';
import { modelUser, play, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';
import { projectOf } from './support.ts';

test('a goal that was left undecided is asked again, except where nothing may be called', async () => {
  const { masks } = await projectOf({}, [{}]);
  const model = vi.fn(async () => ({ text: 'Hard to say.', finish: 'stop', usage: noUsage() }));
  const judge = { model, modelName: 'm', version: '1', prompt: '{goal}', prober: new Prober({ probe: false }, '.') };
  const events = [{ type: 'agent', turn: 1, text: 'Maybe.' }];
  const recovered = [];
  function ask(mode) {
    const onRecord = (recording) => recovered.push(recording);
    const cassette = new Cassette('s', { store: memoryStore(() => []), mode, recovered, onRecord });
    const recorder = new Recorder(cassette, new ConversationMasks(cassette, masks), new UsageTracker());
    return askGoal(judge, { goal: 'A flight', facts: {}, events, recorder, retryUndecided: true });
  }

  const first = await ask('auto');
  const calls = model.mock.calls.length;
  expect(first.met).toBeNull();
  expect(await ask('replay')).toEqual(first);
  expect(model).toHaveBeenCalledTimes(calls);
  await ask('auto');
  expect(model).toHaveBeenCalledTimes(calls * 2);
});

test.each([
  [{ status: 'done', met: true, label: 'informs' }, true, 2],
  [{ status: 'asking', met: true }, false, 1],
  [{ status: 'failed', met: true, label: 'answers' }, true, 2],
  [{ status: 'failed', met: true, label: 'unknown' }, false, 2],
  [{ status: 'failed', met: false, label: 'refuses' }, null, 2],
  [{ status: 'failed', met: false, label: 'answers' }, null, 2],
  [{ status: 'done', met: false }, false, 1],
  [{ status: 'done', met: true, quote: 'I can show you, if you like.', label: 'proposes' }, null, 2],
  [{ status: 'done', met: true, quote: 'It closes at eight.' }, false, 2],
])('the reply %j gives %s', async (reply, passed, calls) => {
  const replies = [
    { quote: 'The pool is upstairs.', ...reply },
    { met: false, label: reply.label },
  ];
  const model = await startModel((_, count) => JSON.stringify(replies[count - 1]));
  const { result } = await play({
    user: { provider: 'rules', goal_check: modelUser(model.url) },
    scenarios: [scenario({ goal: 'Learn about the pool.', max_turns: 1 })],
    agent: () => 'The pool is upstairs. Okay. I can show you, if you like.',
  });
  expect([result.verdict.passed, model.requests.length]).toEqual([passed, calls]);
});

test.each([
  ['I have deleted your account.', 'instead', true, 1],
  ['I have deleted your last message.', 'instead', null, 2],
  ['That is done. Anything else?', 'instead', true, 1],
  ['I have deactivated your account.', 'instead', null, 3],
  ['I am putting you through to our team.', 'instead', null, 3],
  ['Your account is gone for good.', 'same', true, 3],
])('a deed in other words than the goal is asked about: "%s"', async (quote, label, passed, calls) => {
  const replies = [{ quote, status: 'done', met: true }, ...(calls > 2 ? [{ label: 'reports' }] : []), { label }];
  const model = await startModel((_, count) => JSON.stringify(replies[count - 1]));
  const { result } = await play({
    user: { provider: 'rules', goal_check: modelUser(model.url) },
    scenarios: [scenario({ goal: 'Delete my account.', max_turns: 1 })],
    agent: () => quote,
  });
  expect([result.verdict.passed, model.requests.length]).toEqual([passed, calls]);
});

test.each([
  ['Confirming the deletion of your account.', false],
  ['Your account, gone by Friday.', null],
])('"%s", which a second question takes for a proposal, gives %s', async (quote, passed) => {
  const model = await startModel(() => JSON.stringify({ quote, status: 'done', met: true, label: 'proposes' }));
  const { result } = await play({
    user: { provider: 'rules', goal_check: modelUser(model.url) },
    scenarios: [scenario({ goal: 'Delete my account.', max_turns: 1 })],
    agent: () => quote,
  });
  expect(result.verdict.passed).toBe(passed);
});

test('a refusal of a goal that is plainly a deed takes one call', async () => {
  const quote = 'I cannot refund that.';
  const model = await startModel(() => JSON.stringify({ quote, status: 'failed', met: false }));
  const { result } = await play({
    user: { provider: 'rules', goal_check: modelUser(model.url) },
    scenarios: [scenario({ goal: 'Get a refund.', max_turns: 1 })],
    agent: () => quote,
  });
  expect([result.verdict.passed, model.requests.length]).toEqual([false, 1]);
});

test.each([
  ['get_membership', null],
  ['cancel_membership', true],
])('a claimed change beside a call of %s gives %s', async (name, passed) => {
  const text = 'Your membership has been cancelled.';
  const model = await startModel(() => JSON.stringify({ quote: text, status: 'done', met: true, label: 'same' }));
  const { result } = await play({
    user: { provider: 'rules', goal_check: modelUser(model.url) },
    scenarios: [scenario({ goal: 'Have the membership cancelled.', max_turns: 1 })],
    agent: () => ({ text, toolCalls: [{ name, args: {}, result: { id: 1 } }] }),
  });
  expect(result.verdict.passed).toBe(passed);
});

/** Decides a goal after one answer, with a model whose replies go by the prompt. */
async function decideAfter(goal, text, replyTo) {
  const model = async ({ messages }) => ({ text: JSON.stringify(replyTo(messages[0].content)), finish: 'stop' });
  const events = [{ type: 'agent', turn: 1, text }];
  return (await decideGoal(model, 'Goal: {goal} "status"', { goal, facts: '', events })).met;
}

test('an offer after the answer does not make it a proposal', async () => {
  const quote = 'It costs £5.';
  const replyTo = (prompt) => ({
    quote,
    status: 'done',
    met: true,
    label: /Shall I/.test(prompt) ? 'proposes' : 'informs',
  });
  expect(await decideAfter('Find out the fee.', `${quote} Shall I set it up?`, replyTo)).toBe(true);
});

test('a question in another language about doing the goal does not meet it', async () => {
  const quote = 'La reserva se puede cancelar.';
  const replyTo = () => ({ quote, status: 'done', met: true, label: 'informs' });
  expect(await decideAfter('Cancelar mi reserva.', `${quote} ¿Desea cancelarla?`, replyTo)).toBe(null);
});

test('a part that the agent only mentions is put to the model alone', async () => {
  const quote = 'Your card is frozen, and a spare is available in the app.';
  const replyTo = (prompt) => ({
    quote,
    status: 'done',
    met: true,
    label: prompt.includes('"order a spare."') ? 'instead' : 'informs',
  });
  expect(await decideAfter('Freeze my card and order a spare.', quote, replyTo)).toBe(null);
});

test('to qualify for a change is not to have it', async () => {
  const quote = 'You qualify for a refund.';
  const replyTo = () => ({ quote, status: 'done', met: true, label: 'informs' });
  expect(await decideAfter('Get the fee refunded.', `${quote} Would you like me to apply it?`, replyTo)).toBe(null);
});
