import { expect, test, vi } from 'vitest';
import { Cassette } from '../../src/cassette/cassette.ts';
import { ConversationMasks } from '../../src/cassette/conversation-masks.ts';
import { Recorder } from '../../src/cassette/recorder.ts';
import { memoryStore } from '../../src/cassette/store.ts';
import { UsageTracker } from '../../src/cassette/usage-tracker.ts';
import { askGoal } from '../../src/judge/goal-question.ts';
import { Prober } from '../../src/judge/probe.ts';
import { noUsage } from '../../src/record/usage.ts';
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
