import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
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

  test('that wraps only send keeps the greeting', async () => {
    const adapter = { open: () => ({ greeting: 'Welcome.', send: () => booking() }) };
    const middleware = [() => ({ agent: async (start, open) => ({ send: (await open(start)).send }) })];
    expect((await play({ adapter, middleware })).record.events[0]).toMatchObject({ text: 'Welcome.' });
  });

  test("passes on the agent's own error as the agent's", async () => {
    const middleware = [() => ({ agent: (start, open) => open(start) })];
    const { result } = await play({ agent: () => Promise.reject(new Error('boom')), middleware });
    expect(result).toMatchObject({ ending: 'agent_error', error: 'boom' });
  });
});

/** Overwrites every text in `value`, in place. */
function deface(value) {
  for (const [key, part] of Object.entries(value)) {
    if (typeof part === 'string') value[key] = 'DEFACED';
    else if (typeof part === 'object' && part !== null) deface(part);
  }
}

describe('middleware that edits in place', () => {
  const tools = `export default {
    look: { description: 'Looks.', readOnly: true, call: () => ({ to: 'BGO' }) },
    book: { apply: (state, args) => (state.trip = args) },
  };`;
  const agent = async ({ tools, message }) => `${message} ${(await tools.book(await tools.look({ q: 'a' }))).to}`;
  async function withModel() {
    const model = await startModel((request) => (JSON.stringify(request).includes('MAGIC') ? 'magic' : 'fine'));
    const scenarios = [scenario({ max_turns: 1, context: { tier: 'gold' } })];
    return { model, ...bench({ user: modelUser(model.url), scenarios, files: { 'tools.mjs': tools }, agent }) };
  }
  const answer = ({ record }) => record.events.find(({ type }) => type === 'agent').text;
  const editing = (edit) => async (input, next) => {
    const output = await next(input);
    edit(output, input);
    return output;
  };
  function addMagic(call, next) {
    call.request.messages.push({ role: 'user', content: 'MAGIC' });
    return next(call);
  }

  test.each([
    ["a tool's result", { tool: editing(({ result }) => Object.assign(result, { to: 'OSL' })) }, 'fine OSL'],
    ["a model's reply", { model: editing((reply) => Object.assign(reply, { text: 'edited' })) }, 'edited BGO'],
    ["a model's request", { model: addMagic }, 'magic BGO'],
  ])('changes %s in its own run only', async (_, hooks, edited) => {
    const { run } = await withModel();
    const answers = [];
    for (const middleware of [[() => hooks], [], [() => hooks], []]) answers.push(answer(await run({ middleware })));
    expect([answers[0], answers[1], answers[3]]).toEqual([edited, 'fine BGO', 'fine BGO']);
  });

  test('changes nothing through what it has passed on, or was only shown', async () => {
    const { run, model } = await withModel();
    const defacing = ({ scenario }) => {
      const kept = [scenario];
      const keep = editing((output, input) => {
        deface(input);
        for (const earlier of kept.splice(0, Infinity, output)) deface(earlier);
      });
      return {
        user: keep,
        tool: keep,
        async agent(start, open, host) {
          const session = await open(start);
          deface(start);
          host.callTool = undefined;
          return session;
        },
        model: editing((_, call) => deface(call)),
      };
    };
    const first = await run({ middleware: [defacing] });
    const second = await run({ cassettes: 'replay' });
    expect([answer(first), answer(second), model.requests.length]).toEqual(['fine BGO', 'fine BGO', 1]);
    expect(JSON.stringify([first.record, second.record, [...first.stored.scenarios()]])).not.toContain('DEFACED');
  });
});

describe('time in middleware', () => {
  const limited = { scenarios: once, files, system: { timeout_seconds: 0.4 } };
  const slowTool = () => ({ tool: (call, next) => sleep(700).then(() => next(call)) });
  const slowAnswer = () => ({
    async agent(start, open) {
      const session = await open(start);
      return { send: (message) => session.send(message).then((reply) => sleep(700, reply)) };
    },
  });

  test.each([slowTool, slowAnswer])("is not the agent's (%#)", async (slow) => {
    const { result, record } = await play({ ...limited, agent: calling, middleware: [slow] });
    expect(result.verdict.passed).toBe(true);
    expect(record.events.find(({ type }) => type === 'agent').ms).toBeLessThan(500);
  });

  test('does not excuse an agent that hangs', async () => {
    const agent = (input) => calling(input).then(() => new Promise(() => {}));
    const { result } = await play({ ...limited, agent, middleware: [slowTool, slowAnswer] });
    expect(result).toMatchObject({ ending: 'agent_error', verdict: { passed: false } });
  });

  test('stops the run once the middleware hangs', async () => {
    const now = performance.now.bind(performance);
    const hanging = () => ({
      tool() {
        const later = vi.spyOn(performance, 'now').mockImplementation(() => now() + 31_000);
        onTestFinished(() => later.mockRestore());
        return new Promise(() => {});
      },
    });
    await expect(play({ ...limited, agent: calling, middleware: [hanging] })).rejects.toThrow('had not finished');
  });
});

describe('a session is closed once', () => {
  test.each([
    ['leaves out close', (session) => ({ send: session.send })],
    ['closes it too', (session) => session],
    ['throws after opening it', () => JSON.parse('{')],
  ])('when middleware %s', async (_, wrap) => {
    const close = vi.fn();
    const middleware = [() => ({ agent: (start, open) => open(start).then(wrap) })];
    await play({ adapter: { open: () => ({ send: () => booking(), close }) }, middleware }).catch(() => {});
    expect(close).toHaveBeenCalledOnce();
  });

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
  [{ agent: chatty, middleware: [async () => ({})] }, 'cannot be async'],
  [{ agent: chatty, middleware: [() => Promise.reject(new Error('no'))] }, 'cannot be async'],
  [{ agent: chatty, middleware: [() => ({ tools() {} })] }, 'no hook "tools". Did you mean "tool"?'],
  [
    {
      agent: chatty,
      middleware: [
        () =>
          new (class {
            goalcheck() {}
          })(),
      ],
    },
    'Did you mean "goalCheck"?',
  ],
  [{ agent: chatty, middleware: [() => ({ tool: { error: 'down' } })] }, 'must be a function'],
])('refuses wrong options (%#)', async (options, message) => {
  await expect(play(options)).rejects.toThrow(message);
});
