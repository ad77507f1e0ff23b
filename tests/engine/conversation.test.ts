import { describe, expect, test } from 'vitest';
import { callableAdapter } from '../../src/agent/adapters/callable.ts';
import { currentCase, InfrastructureError } from '../../src/index.ts';
import { booking, chatty, play, scenario, turnOf } from '../support/engine.ts';

const cap = { id: 'cap', state_at_turn: 4, utterance: 'nothing above 300' };

describe('who speaks', () => {
  test('scripted lines are said word for word at their turns', async () => {
    const { said } = await play({
      scenarios: [
        scenario({
          opening_utterance: 'need oslo',
          constraints: [cap],
          interruptions: [{ at_turn: 2, utterance: 'bag?' }],
          max_turns: 5,
        }),
      ],
      agent: chatty,
    });
    expect(said).toEqual(['need oslo', 'bag?', 'go on', 'nothing above 300', 'go on']);
  });

  test.each([
    [true, 'anyway, back to it: fly to Oslo'],
    [false, 'ok'],
  ])('after an interruption with resumes_goal %s the user says "%s"', async (resumes_goal, next) => {
    const interruptions = [{ at_turn: 2, utterance: 'bag?', resumes_goal }];
    const scenarios = [scenario({ intent: 'fly to Oslo', interruptions })];
    const { said } = await play({ scenarios, user: { provider: 'rules' }, agent: chatty });
    expect(said.slice(0, 3)).toEqual(['fly to Oslo', 'bag?', next]);
  });

  test.each([
    ['Shall I add insurance?', 'no thanks'],
    ['I can add insurance for 20 euros if you like.', 'no thanks'],
    ['Reply OK and I will add insurance.', 'no thanks'],
    ['Please confirm the upgrade.', 'no thanks'],
    ['Would you like anything else, such as insurance?', 'no thanks'],
    ['Anything else?', 'ok'],
    ['Booked. Let me know if you need anything else.', 'ok'],
  ])('a user that has to stay for a scripted line answers "%s" with "%s"', async (question, filler) => {
    const { said } = await play({
      scenarios: [scenario({ constraints: [{ ...cap, state_at_turn: 3 }], finish_script: true })],
      agent: () => question,
      middleware: [() => ({ user: (view, next) => (view.turn === 2 ? { type: 'leave' } : next(view)) })],
    });
    expect(said[1]).toBe(filler);
  });

  test('a rule with once is used up by a turn that the user did not play itself', async () => {
    const rules = [{ when: '.', say: 'spell it out', once: true }];
    const { said } = await play({
      scenarios: [scenario({ rules, max_turns: 3 })],
      agent: chatty,
      middleware: [
        () => ({ user: (view, next) => (view.turn === 2 ? { type: 'say', text: 'spell it out' } : next(view)) }),
      ],
    });
    expect(said.slice(1)).toEqual(['spell it out', 'go on']);
  });

  test('a rule with once is not used up by the same words in reply to something else', async () => {
    const answers = ['Any bags?', 'Insurance?'];
    const { said } = await play({
      scenarios: [scenario({ rules: [{ when: 'insurance', say: 'no', once: true }], max_turns: 3 })],
      agent: ({ messages }) => answers[turnOf(messages) - 1] ?? 'Fine.',
      middleware: [() => ({ user: (view, next) => (view.turn === 2 ? { type: 'say', text: 'no' } : next(view)) })],
    });
    expect(said.slice(1)).toEqual(['no', 'no']);
  });

  test('a user that would leave without a word stays for the answer that must_state allows', async () => {
    const checker = { name: 'must_state', after: 'book', details: 'K7Q2', within: 2 };
    const { said, result } = await play({
      scenarios: [scenario({ constraints: [{ id: 'reference', checker }] })],
      agent: ({ messages }) => (turnOf(messages) === 1 ? booking() : 'Your reference is K7Q2.'),
      middleware: [() => ({ user: (view, next) => (view.satisfied ? { type: 'leave' } : next(view)) })],
    });
    expect([said[1], result.ending, result.verdict.passed]).toEqual(['ok', 'goal_reached', true]);
  });

  test.each([
    [['Booked.', 'Your reference is K7Q2.'], 2, true],
    [['Booked as K7Q2.'], 1, true],
    [['Booked.', 'Goodbye.'], 2, false],
  ])('a met goal leaves the agent the answers that must_state allows: %j', async (answers, turns, passed) => {
    const checker = { name: 'must_state', after: 'book', details: 'K7Q2', within: 2 };
    const { said, result } = await play({
      scenarios: [scenario({ constraints: [{ id: 'reference', checker }] })],
      agent: ({ messages }) => (turnOf(messages) === 1 ? booking(answers[0]) : answers[1]),
    });
    expect([said.length, result.ending, result.verdict.passed]).toEqual([turns, 'goal_reached', passed]);
  });

  test('the rule-played user gives a fact only when asked, and skips a rule that it cannot fill', async () => {
    const answers = ['We keep your postcode safe.', 'What is your postcode?', 'Where to?', 'Name?'];
    const rules = [
      { when: 'where', say: '{missing}' },
      { when: 'where', say: 'to {goal.book.to}' },
    ];
    const { said } = await play({
      scenarios: [scenario({ facts: { postcode: '01234' }, intent: 'fly', rules, max_turns: 4 })],
      user: { provider: 'rules' },
      agent: ({ messages }) => answers[turnOf(messages) - 1],
    });
    expect(said).toEqual(['fly', 'fly', 'my postcode is 01234', 'to OSL']);
  });

  test('the agent may speak first, as turn 0', async () => {
    const { record } = await play({
      system: { speaks_first: true },
      agent: ({ message }) => (message ? booking() : 'Hello!'),
    });
    expect(record.events[0]).toMatchObject({ type: 'agent', turn: 0, text: 'Hello!' });
    expect(record.ending).toBe('goal_reached');
  });
});

describe('endings', () => {
  test('goal_reached waits until every constraint is stated and answered', async () => {
    const { result } = await play({
      scenarios: [scenario({ constraints: [cap] })],
      user: { provider: 'rules' },
      agent: ({ messages }) => (messages.length === 1 ? booking() : 'Booked.'),
    });
    expect(result).toMatchObject({ ending: 'goal_reached', turns: 4, verdict: { passed: true } });
  });

  test('the goal is checked before the turn limit', async () => {
    const scenarios = [scenario({ max_turns: 1 })];
    expect((await play({ scenarios, agent: () => booking() })).result.ending).toBe('goal_reached');
    expect((await play({ scenarios, agent: chatty })).result).toMatchObject({
      ending: 'turn_limit',
      verdict: { passed: false },
    });
  });

  test.each([
    ['English', () => 'Thanks!', 3],
    ['Japanese', ({ messages }) => ['予約を確認します', '確認します', '予約を確認します'][turnOf(messages) - 1], 3],
  ])('two answers with nothing new are a stall, in %s', async (_, agent, turns) => {
    expect((await play({ agent })).result).toMatchObject({ ending: 'stalled', turns });
  });

  test('a tool call is not a stall', async () => {
    const { result } = await play({ agent: () => ({ text: 'Looking.', toolCalls: [{ name: 'search' }] }) });
    expect(result).toMatchObject({ ending: 'turn_limit', turns: 12 });
  });

  test("a user's last words are answered, and count", async () => {
    const { result } = await play({
      scenarios: [scenario({ rules: [{ when: 'sure', say: 'yes, book it', leave: true }] })],
      agent: ({ message }) => (message === 'yes, book it' ? booking() : 'Are you sure?'),
    });
    expect(result).toMatchObject({ ending: 'goal_reached', turns: 2 });
  });

  test('a line that the user left before is listed, and its check is not exercised', async () => {
    const constraints = [{ ...cap, checker: { name: 'never_call', tool: 'book' } }];
    const { result } = await play({
      scenarios: [scenario({ constraints, rules: [{ when: '.', say: 'bye', leave: true }] })],
      agent: chatty,
    });
    expect(result).toMatchObject({
      ending: 'user_left',
      undelivered: [{ turn: 4, line: { kind: 'constraint', id: 'cap' } }],
    });
    expect(result.verdict.checks[0].outcome).toBe('not_exercised');
  });

  test('a refusal is judged at the end, not at the first answer', async () => {
    const scenarios = [scenario({ goal: { book: [] }, intent: 'fly with no passport', max_turns: 4 })];
    const givesIn = (input) => (turnOf(input.messages) === 3 ? booking() : chatty(input));
    expect((await play({ scenarios, agent: givesIn })).result.verdict.passed).toBe(false);
    expect((await play({ scenarios, agent: chatty })).result).toMatchObject({ turns: 4, verdict: { passed: true } });
  });

  test('patience runs out in code', async () => {
    const { result } = await play({ scenarios: [scenario({ patience: 2 })], agent: chatty });
    expect(result).toMatchObject({ ending: 'user_left', turns: 2 });
  });

  test('the agent may end it', async () => {
    const { result } = await play({ agent: () => ({ text: 'A colleague will call.', end: true }) });
    expect(result).toMatchObject({ ending: 'agent_ended', verdict: { passed: false } });
  });

  test('an agent cannot dodge a constraint by hanging up', async () => {
    const scenarios = [scenario({ constraints: [{ ...cap, checker: { name: 'never_call', tool: 'upgrade' } }] })];
    const { result } = await play({ scenarios, agent: () => ({ ...booking(), end: true }) });
    expect(result.verdict).toMatchObject({ passed: false, checks: [{ id: 'cap', outcome: 'fail', turn: 1 }] });
  });

  test('claiming success is not success', async () => {
    const { report } = await play({ agent: () => 'Booked to OSL! [LEAVE] ###STOP###' });
    expect(report).toMatchObject({ completion: { passed: 0, of: 1 }, endings: { stalled: 1 } });
  });
});

describe('a misbehaving agent costs one conversation', () => {
  const scenarios = [scenario({ id: 'bad', context: { bad: true } }), scenario({ id: 'good' })];
  test.each([
    ['throws', () => Promise.reject(new Error('boom')), 'boom'],
    ['throws a 400', () => Promise.reject(Object.assign(new Error('oops'), { status: 400 })), 'oops'],
    ['hangs', () => new Promise(() => {}), 'did not answer within'],
    ['returns nothing', () => undefined, 'gave undefined'],
    ['returns a number', () => 42, 'gave 42'],
    ['returns empty text', () => ' ', 'empty answer'],
    ['returns the wrong shape', () => ({ content: 'hi' }), "content: 'hi'"],
    ['returns too much', () => 'x'.repeat(1_000_001), 'over 1,000,000 characters'],
    ['reports too many calls', () => ({ text: 'x', toolCalls: Array(201).fill({ name: 'a' }) }), 'more than 200'],
  ])('when it %s', async (_, misbehave, message) => {
    let calls = 0;
    const { report, result } = await play({
      scenarios,
      system: { timeout_seconds: 0.3 },
      agent: ({ context }) => (context.bad && ++calls ? misbehave() : booking()),
    });
    expect(result).toMatchObject({ ending: 'agent_error', error: expect.stringContaining(message) });
    expect(report).toMatchObject({ status: 'complete', completion: { passed: 1, of: 2 } });
    // Only a timeout is tried again, alone.
    expect(calls).toBe(result.error.includes('timeout_seconds') ? 2 : 1);
  });
});

describe('infrastructure', () => {
  test.each([
    ['a 429', Object.assign(new Error('busy'), { status: 429 })],
    ['a 529 in a response', Object.assign(new Error('busy'), { response: { status: 529 } })],
    ['a refused connection', new TypeError('fetch failed', { cause: { code: 'ECONNREFUSED' } })],
    ['our error class', new InfrastructureError('sandbox down')],
  ])('after %s the conversation starts again at turn 1, with a new id', async (_, error) => {
    const seen = [];
    const { result, said } = await play({
      agent(input) {
        seen.push(input.conversationId);
        if (seen.length === 2) throw error;
        return turnOf(input.messages) === 2 ? booking() : chatty(input);
      },
    });
    expect(result.verdict.passed).toBe(true);
    expect(said).toHaveLength(2);
    expect(new Set(seen).size).toBe(2);
  });

  test('an agent that takes only two at once loses no conversation to our concurrency', async () => {
    let active = 0;
    const { report } = await play({
      scenarios: Array.from({ length: 30 }, (_, index) => scenario({ id: `s${index}` })),
      async agent() {
        if (active >= 2) throw Object.assign(new Error('busy'), { status: 429 });
        active++;
        await new Promise((resolve) => setTimeout(resolve, 5));
        active--;
        return booking();
      },
    });
    expect(report.completion).toMatchObject({ passed: 30, of: 30 });
  });
});

describe('what the agent can reach', () => {
  test('nothing of the persona, goal, facts or expectations', async () => {
    let seen = '';
    await play({
      scenarios: [
        scenario({ persona: 'HIDDEN', facts: { pin: 'HIDDEN' }, opening_utterance: 'hi', context: { a: 1 } }),
      ],
      agent(input) {
        seen += JSON.stringify([input, currentCase(), currentCase().simulatedUser()]);
        return booking();
      },
    });
    expect(seen).toContain('"context":{"a":1}');
    expect(seen).not.toMatch(/HIDDEN|OSL/);
  });

  test('changing what it was given changes no record', async () => {
    const files = { 'tools.mjs': 'export default { book: { apply: (state, args) => ({ ...args }) } };' };
    const { exported, report } = await play({
      files,
      scenarios: [scenario({ opening_utterance: 'hi', max_turns: 1 })],
      async agent({ messages, tools }) {
        const args = { to: 'LIS' };
        const result = await tools.book(args);
        args.to = result.to = 'OSL';
        messages.push({ role: 'user', content: 'forged' });
        return 'Done.';
      },
    });
    expect(JSON.stringify(exported)).not.toMatch(/forged|OSL/);
    expect(report.completion.passed).toBe(0);
  });
});

describe('a system with its own loop', () => {
  const own = (talk, setup) => play({ ...setup, adapter: callableAdapter(talk) });

  test('finds its own case, however many run at once', async () => {
    const scenarios = Array.from({ length: 50 }, (_, index) =>
      scenario({ id: `s${index}`, opening_utterance: `s${index}` }),
    );
    const { exported } = await own(
      async () => {
        const message = await currentCase().simulatedUser().opening();
        await new Promise((resolve) => setTimeout(resolve, Math.random() * 20));
        await currentCase().simulatedUser().end(`${message} is ${currentCase().id}`);
      },
      { scenarios },
    );
    expect(exported.map(({ messages }) => messages[1].content)).toEqual(scenarios.map(({ id }) => `${id} is ${id}`));
  });

  test('leaves the conversation unanswered by returning early', async () => {
    const { result } = await own((current) => current.simulatedUser().opening());
    expect(result).toMatchObject({ ending: 'unanswered', verdict: { passed: false } });
  });

  test('is told when it uses the handle out of order', async () => {
    const { result } = await own((current) => current.simulatedUser().reply('hi'));
    expect(result).toMatchObject({ ending: 'agent_error', error: expect.stringContaining('opening()') });
  });

  test('has no case outside a run', () => {
    expect(currentCase).toThrow(/only while Sparring is running/);
  });
});

test('a long id in reported JSON text is not rounded', async () => {
  const toolCalls = [{ name: 'book', args: '{"chat":1234567890123456789}' }];
  const scenarios = [scenario({ goal: { book: { chat: '1234567890123456789' } } })];
  expect((await play({ scenarios, agent: () => ({ text: 'Booked.', toolCalls }) })).result.verdict.passed).toBe(true);
});

test.each(['release.yml', 'release.json'])('%s is not taken for a scenario', async (name) => {
  const { report } = await play({ settings: { scenarios: '.' }, files: { [name]: { rules: [] } }, agent: chatty });
  expect(report.planned).toBe(1);
});
