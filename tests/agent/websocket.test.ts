import { expect, test } from 'vitest';
import { startSocketServer } from '../support/stand-in.ts';
import { play, saying } from './support.ts';

async function playFrames(frames, settings = {}, onConnection = undefined) {
  const url = await startSocketServer((_, socket) => {
    for (const frame of frames) {
      if (typeof frame === 'number') socket.close(frame);
      else socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
    }
  }, onConnection);
  return play({ websocket: { url, ...settings } }, saying(['one', 'two']));
}

const tokens = ['Hel', 'lo.'].map((token) => ({ type: 'token', token }));

test.each([
  [['Hello.'], {}],
  [[{ type: 'typing' }, { reply: 'Hello.' }], {}],
  [[...tokens, { type: 'end' }], { done: 'end' }],
  [['Hel', 'lo.', '<END>'], { done: '<END>' }],
  [[{ bubble: 'Hello.' }], { reply: 'bubble', body: { say: '{message}' } }],
])('%j is read with %j', async (frames, settings) => {
  expect((await playFrames(frames, settings)).answers).toEqual(['Hello.', 'Hello.']);
});

test.each([
  [tokens, {}, 'infrastructure_error', /system.websocket.done/],
  [[{ bubble: 'Hello.' }], {}, 'infrastructure_error', /system.websocket:\n {2}reply: bubble/],
  [[{ type: 'error', message: 'KeyError' }, { type: 'end' }], { done: 'end' }, 'agent_error', /KeyError/],
  [[tokens[0], { type: 'error', message: 'KeyError' }], { done: 'end' }, 'agent_error', /KeyError/],
  [[tokens[0], 1011], { done: 'end' }, 'agent_error', /closed the connection \(1011/],
])('%j with %j ends in %s', async (frames, settings, ending, error) => {
  expect((await playFrames(frames, settings)).record).toMatchObject({ ending, error: expect.stringMatching(error) });
});

test('a welcome is never taken for the answer to the first message', async () => {
  const { record } = await playFrames(['Hello.'], {}, (socket) => socket.send('Welcome!'));
  expect(record).toMatchObject({ ending: 'infrastructure_error', error: expect.stringMatching(/speaks_first/) });
});

test('the wait for a late frame goes by the setting, in any language', async () => {
  const url = await startSocketServer((_, socket) => {
    socket.send('Einen Augenblick.');
    setTimeout(() => socket.send('Gebucht.'), 1800);
  });
  const { result } = await play({ websocket: url, late_wait_seconds: undefined });
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(/system.websocket.done/) });
});

test('a frame that comes after the conversation takes its verdict', async () => {
  let sendRest = () => {};
  const url = await startSocketServer((_, socket) => {
    socket.send('One moment.');
    sendRest = () => socket.send('Booked.');
  });
  const { run, result } = await play({ websocket: url }, undefined, { options: { onResult: () => sendRest() } });
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(/system.websocket.done/) });
  expect(run.manifest.status).toBe('incomplete');
});
