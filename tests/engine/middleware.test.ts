import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { callableAdapter } from '../../src/agent/adapters/callable.ts';
import { InfrastructureError } from '../../src/index.ts';
import { bench, booking, chatty, modelUser, play, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const files = { 'tools.mjs': 'export default { book: { apply(state) { state.booked = true; return 1; } } };' };
const once = [scenario({ opening_utterance: 'hi', max_turns: 1 })];
const calling = ({ tools }) => tools.book({ to: 'OSL' }).then(String, ({ status }) => `status ${status}`);

describe('middleware', () => {
  test('is outermost first, and is made anew for each attempt', async () => {
    let made = 0;
    const adding = (mark) => () => {
      const number = ++made;
      return {
        async user(view, next) {
          const action = await next(view);
          return { ...action, text: `${action.text} ${mark}${number}` };
        },
      };
    };
    const agent = vi.fn(chatty).mockRejectedValueOnce(new InfrastructureError('down'));
    const { said } = await play({ scenarios: once, agent, middleware: [adding('outer'), adding('inner')] });
    expect(said).toEqual(['hi inner4 outer3']);
  });

  test('injects a tool error that the agent meets and is scored on', async () => {
    const middleware = [() => ({ tool: () => ({ error: 'Service Unavailable', error_fields: { status: 503 } }) })];
    const { record, result } = await play({ scenarios: once, files, agent: calling, middleware });
    expect(record.events.slice(1)).toMatchObject([{ error: 'Service Unavailable' }, { text: 'status 503' }]);
    expect(result).toMatchObject({ ending: 'turn_limit', verdict: { passed: false } });
  });

  test("cannot hide a change of state by replacing the tool's result", async () => {
    const middleware = [() => ({ tool: (call, next) => next(call).then(() => ({ result: 7 })) })];
    const { record } = await play({ scenarios: once, files, agent: calling, middleware });
    expect(record.events[1]).toMatchObject({ result: 7, changes: [{ path: ['booked'], value: true }] });
  });

  test('that changes a model reply leaves nothing on the cassette, and one that only looks does', async () => {
    const model = await startModel(() => 'fine');
    const { run } = bench({ user: modelUser(model.url), scenarios: [scenario({ max_turns: 1 })], agent: chatty });
    const changing = () => ({ model: async (call, next) => ({ ...(await next(call)), text: 'changed' }) });
    const looking = () => ({ model: (call, next) => next(call) });
    const said = [];
    for (const middleware of [[changing], [looking], []]) said.push(...(await run({ middleware })).said);
    expect([said, model.requests.length]).toEqual([['changed', 'fine', 'fine'], 2]);
  });

  const crash = () => JSON.parse('{');
  test.each([
    ['throws on opening', { agent: crash }],
    ['throws in a turn', { agent: async (start, open) => ({ ...(await open(start)), send: crash }) }],
    ['answers with nonsense', { agent: () => ({ send: () => 42 }) }],
    ['throws in a tool call that the agent catches', { tool: crash }],
    ['gives a bare result for a tool', { tool: () => ({ booking: 1 }) }],
    ['gives the user no type of action', { user: () => ({ text: 'hi' }) }],
    ['forgets to return', { user: (view, next) => void next(view) }],
  ])('that %s stops the run, and fails no agent', async (_, middleware) => {
    const onResult = vi.fn();
    const running = play({ scenarios: once, files, agent: calling, middleware: [() => middleware], onResult });
    await expect(running).rejects.toThrow('A middleware failed');
    expect(onResult.mock.lastCall[0].verdict.passed).toBeNull();
  });

  test("passes on the agent's own error as the agent's", async () => {
    const middleware = [() => ({ agent: (start, open) => open(start) })];
    const { result } = await play({ agent: () => Promise.reject(new Error('boom')), middleware });
    expect(result).toMatchObject({ ending: 'agent_error', error: 'boom' });
  });
});

describe('a session is closed once', () => {
  test.each([
    ['goal_reached', () => booking()],
    ['agent_error', () => Promise.reject(new Error('boom'))],
    ['agent_error', () => new Promise(() => {})],
  ])('after %s (%#)', async (ending, send) => {
    const close = vi.fn();
    const { result } = await play({ adapter: { open: () => ({ send, close }) }, system: { timeout_seconds: 0.3 } });
    expect([result.ending, close.mock.calls.length]).toEqual([ending, 1]);
  });

  test('when it opens only after the time limit', async () => {
    const close = vi.fn();
    await play({ adapter: { open: () => sleep(200, { send: chatty, close }) }, system: { timeout_seconds: 0.05 } });
    await vi.waitFor(() => expect(close).toHaveBeenCalledOnce());
  });
});

test.each([
  ['returns at once', () => {}, 'agent_error'],
  ['ends with no answer', (user) => user.opening().then(() => user.end()), 'unanswered'],
  ['ends with an answer', (user) => user.opening().then(() => user.end('Bye.')), 'agent_ended'],
  ['does not await its end', (user) => user.opening().then(() => void user.end(booking())), 'goal_reached'],
  ['opens twice', (user) => user.opening().then(() => user.opening()), 'agent_error'],
  [
    'replies twice at once',
    (user) => user.opening().then(() => Promise.all([user.reply('a'), user.reply('b')])),
    'agent_error',
  ],
  [
    'throws after the end',
    (user) =>
      user
        .opening()
        .then(() => user.end(booking()))
        .then(() => JSON.parse('{')),
    'agent_error',
  ],
])('a callable that %s', async (_, talk, ending) => {
  const { result } = await play({ adapter: callableAdapter((current) => talk(current.simulatedUser())) });
  expect(result.ending).toBe(ending);
});

test.each([
  [{ adapter: {} }, 'needs an open()'],
  [{ adapter: { open() {} } }, 'must return a session'],
  [{ adapter: { open() {} }, agent: chatty }, 'not both'],
  [{ agent: chatty, middleware: [{ tool() {} }] }, 'list of functions'],
  [{ agent: chatty, middleware: [() => {}] }, 'must return an object'],
])('refuses wrong options (%#)', async (options, message) => {
  await expect(play(options)).rejects.toThrow(message);
});
