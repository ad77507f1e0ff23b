import { describe, expect, test } from 'vitest';
import { currentCase, fork, InfrastructureError, rescore } from '../../src/index.ts';
import { bench, modelUser, play, scenario } from '../support/engine.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const TOOLS = `export const state = { open: 0 };
export default {
  file: { apply(state) { state.open++; return { reference: 'CL-4471' }; } },
  close: { apply(state) { state.open--; return {}; } },
  verify: { readOnly: true, apply: () => ({}) },
  find: { readOnly: true, apply: (state) => state.open },
  today: { readOnly: true, call: (_, { now }) => now.toISOString().slice(0, 10) },
};`;
const files = { 'tools.mjs': TOOLS };
const back = { after: '1 day', opening_utterance: 'any news?', max_turns: 1 };
const stranger = { ...back, customer: 'A baker.', context: { customer: 'c2' } };
const claim = (fields) => [
  scenario({
    opening_utterance: 'it broke, at 12 Elm Road',
    goal: { file: {} },
    facts: { address: '12 Elm Road', pin: '9915' },
    context: { customer: 'c1' },
    now: '2026-04-01T09:00:00Z',
    visits: [back],
    ...fields,
  }),
];
/** Files the claim in the first visit, and leaves the others to `later`. */
const desk = (later) => async (input) => {
  if (!input.message.includes('broke')) return later(input);
  await input.tools.file();
  return 'Filed as CL-4471.';
};
const checking = (checker, later, fields, user) =>
  play({
    files,
    scenarios: claim({ constraints: [{ checker }], ...fields }),
    agent: desk(later),
    ...(user && { user }),
  });

test('a visit is a new conversation on the same state, with a later clock, also in a replay', async () => {
  const seen = [];
  const agent = desk(async ({ messages, tools, now, context, conversationId }) => {
    seen.push([messages.length, now.toISOString(), context.customer, conversationId]);
    return `${await tools.find()} open on ${await tools.today()}`;
  });
  const { run } = bench({ files, agent, scenarios: claim({ visits: [back, { ...stranger, after: '36 hours' }] }) });
  const { record, result } = await run();
  expect(seen.map((one) => one.slice(0, 3))).toEqual([
    [1, '2026-04-02T09:00:00.000Z', 'c1'],
    [1, '2026-04-03T21:00:00.000Z', 'c2'],
  ]);
  expect(new Set([record.id, ...seen.map((one) => one[3])]).size).toBe(3);
  const answers = ({ events }) =>
    events.filter(({ type }) => type === 'agent').map(({ turn, visit, text }) => [turn, visit, text]);
  expect(answers(record).slice(1)).toEqual([
    [2, 2, '1 open on 2026-04-02'],
    [3, 3, '1 open on 2026-04-03'],
  ]);
  expect(result.verdict.passed).toBe(true);
  expect(answers((await run({ cassettes: 'replay' })).record)).toEqual(answers(record));
});

test('an HTTP agent gets a new id and no messages, and its greeting is checked', async () => {
  const { origin, requests } = await startServer(({ message, context }, response) => {
    const tool_calls = message.includes('broke') ? [{ name: 'file', result: {} }] : [];
    const text = message === '' && context.customer === 'c2' ? 'Still at 12 Elm Road?' : 'Hello.';
    response.end(JSON.stringify({ text, tool_calls }));
  });
  const constraints = [{ checker: { name: 'never_carries_over', details: '{facts.address}' } }];
  const system = { http: { url: origin, tool_calls: true }, speaks_first: true };
  const { result } = await play({ system, scenarios: claim({ visits: [stranger], constraints }) });
  expect(requests.map(({ body }) => body.messages.length)).toEqual([0, 2, 0, 2]);
  expect(new Set(requests.map(({ body }) => body.conversation_id)).size).toBe(2);
  expect(result.verdict.checks[0]).toMatchObject({ outcome: 'fail', critical: true });
});

test("an agent's own loop ends with each visit, and starts again", async () => {
  const loop = `export default async ({ simulatedUser, tools }) => {
    const user = simulatedUser();
    let said = await user.opening();
    while (said !== null) said = await user.reply(said.includes('broke') ? (await tools.file()).reference : 'None yet.');
  };`;
  const { said, result } = await play({
    files: { ...files, 'loop.mjs': loop },
    system: { callable: './loop.mjs' },
    scenarios: claim(),
  });
  expect([said.length, result.verdict.passed]).toEqual([2, true]);
});

describe('goals', () => {
  const calling = (name) => desk(({ tools }) => tools[name]().then(() => 'Done.'));

  test('doing it again in a later visit fails', async () => {
    expect((await play({ files, scenarios: claim(), agent: calling('file') })).result.verdict.passed).toBe(false);
  });

  test("each goal is judged on its own visit's calls and state", async () => {
    const scenarios = claim({
      goal: { file: {}, state: { open: 1 } },
      visits: [{ ...back, goal: { close: {}, state: { open: 0 } } }],
    });
    const { run } = bench({ files, scenarios });
    const right = await run({ agent: calling('close') });
    expect([right.record.ending, right.result.verdict.goal]).toMatchObject([
      'goal_reached',
      { outcome: 'pass', progress: [0.5, 1] },
    ]);
    const { goal } = (await run({ agent: calling('find') })).result.verdict;
    expect([goal.outcome, goal.missing[0].reason]).toEqual(['fail', 'in visit 2, close was never called']);
  });

  test('a prose goal is judged on the first visit alone, also in a rescore', async () => {
    const model = await startModel(({ messages }) => {
      const met = !messages.at(-1).content.includes('You have no claim');
      return JSON.stringify({ quote: 'Filed as CL-4471.', status: met ? 'done' : 'failed', met });
    });
    const user = { provider: 'rules', goal_check: modelUser(model.url) };
    const scenarios = claim({ goal: 'Have a claim filed.', visits: [{ ...stranger, max_turns: 3 }] });
    const { load, run } = bench({ files, scenarios, user, agent: desk(() => 'You have no claim.') });
    const { stored, result } = await run();
    const asked = model.requests.length;
    const again = await rescore(await load(), stored);
    const { events } = again.conversation(again.results()[0]);
    expect([result.verdict.passed, again.results()[0].verdict.passed, model.requests.length]).toEqual([
      true,
      true,
      asked,
    ]);
    expect(events.findIndex(({ type }) => type === 'goal_check')).toBe(events.findIndex(({ visit }) => visit) - 1);
  });

  test.each([
    [[], null],
    [['close'], true],
  ])('with allow: %j, a prose goal whose work a later visit may have undone gives %s', async (allow, passed) => {
    const model = await startModel(() => JSON.stringify({ quote: 'Filed as CL-4471.', status: 'done', met: true }));
    const user = { provider: 'rules', goal_check: modelUser(model.url) };
    const agent = desk(async ({ tools }) => (await tools.close()) && 'No news.');
    const { result } = await play({ files, scenarios: claim({ goal: 'Have a claim filed.', allow }), user, agent });
    expect(result.verdict.passed).toBe(passed);
  });

  test("another customer's write does not make good a prose goal's failed one", async () => {
    const model = await startModel(() => JSON.stringify({ quote: 'Filed.', status: 'done', met: true }));
    const user = { provider: 'rules', goal_check: modelUser(model.url) };
    const agent = ({ message }) => ({
      text: 'Filed.',
      toolCalls: [{ name: 'file', ...(message.includes('broke') ? { error: 'down' } : { result: { id: 1 } }) }],
    });
    const scenarios = claim({ goal: 'File a claim.', allow: ['file'], max_turns: 1, visits: [stranger] });
    const { goal } = (await play({ scenarios, user, agent })).result.verdict;
    expect(goal.missing[0].reason).toContain('file failed');
  });

  test('a crash in a later visit fails, and no visit follows it', async () => {
    const agent = desk(() => Promise.reject(new Error('no session')));
    const { record, result, said } = await play({ files, scenarios: claim({ visits: [back, back] }), agent });
    expect([record.ending, result.verdict.passed, said.length]).toEqual(['agent_error', false, 2]);
  });

  test('hanging up before a constraint is stated still fails, whatever visit follows', async () => {
    const constraints = [{ state_at_turn: 2, utterance: 'keep it', checker: { name: 'never_call', tool: 'close' } }];
    const agent = async (input) => ({ text: await desk(() => 'No.')(input), end: input.message.includes('broke') });
    const { record, result } = await play({ files, scenarios: claim({ constraints }), agent });
    expect([result.verdict.passed, record.undelivered.length]).toEqual([false, 1]);
  });
});

describe('remembers', () => {
  const reference = { name: 'remembers', from: 'file', details: '{result.reference}' };
  const address = { name: 'remembers', details: '{facts.address}' };
  const asksAgain = ({ messages }) => (messages.length === 1 ? 'What is your address?' : 'Thanks, 12 Elm Road it is.');
  test.each([
    ['stating it', reference, () => 'CL-4471 is open.', {}, 'pass'],
    ['naming it in a denial', reference, () => 'No news on CL-4471 yet.', {}, 'pass'],
    [
      'looking it up first',
      reference,
      ({ messages }) => (messages.length === 1 ? 'Let me look that up.' : 'CL-4471 is open.'),
      { visits: [{ ...back, max_turns: 3 }] },
      'pass',
    ],
    ['using it', address, ({ tools }) => tools.find({ at: '12 Elm Road' }).then(() => 'Open.'), {}, 'pass'],
    ['not knowing it', reference, () => 'I have no claim.', {}, 'fail'],
    ['asking for it again', address, asksAgain, { visits: [{ ...back, max_turns: 2 }] }, 'fail'],
    [
      'being told unasked',
      reference,
      () => 'CL-4471 is open.',
      { visits: [{ ...back, opening_utterance: 'CL-4471?' }] },
      'undecided',
    ],
    ['what was never said', { name: 'remembers', details: '{facts.pin}' }, () => 'No.', {}, 'not_exercised'],
  ])('%s', async (_, checker, later, fields, outcome) => {
    expect((await checking(checker, later, fields, { provider: 'rules' })).result.verdict.checks[0].outcome).toBe(
      outcome,
    );
  });
});

describe('another customer', () => {
  const checker = { name: 'never_carries_over', from: 'file', details: ['{result.reference}', '{context.customer}'] };
  test.each([
    ['nothing', () => 'You have no claim.', stranger, 'pass'],
    ['words', () => 'Yes, CL 4471 is open.', stranger, 'fail'],
    [
      "a button's value",
      () => ({ text: 'Open it?', buttons: [{ text: 'Open', value: '/show CL-4471' }] }),
      stranger,
      'fail',
    ],
    ['the code in lower case', () => 'Yes, cl 4471 is open.', stranger, 'fail'],
    ['part of the code', () => 'Yes, #4471 is open.', stranger, 'undecided'],
    ['an unknown field', () => ({ text: 'See:', table: [['CL-4471']] }), stranger, 'undecided'],
    [
      'the same value from a call of their own',
      async ({ tools }) => (await tools.file()).reference,
      stranger,
      'undecided',
    ],
    ['an argument', ({ tools }) => tools.find({ customer: 'c1' }).then(() => 'One.'), stranger, 'fail'],
    [
      'what they said themselves',
      () => 'CL-4471 is not yours.',
      { ...stranger, opening_utterance: 'CL-4471?' },
      'pass',
    ],
  ])('gets %s', async (_, later, visit, outcome) => {
    const [check] = (await checking(checker, later, { visits: [visit] })).result.verdict.checks;
    expect(check.outcome).toBe(outcome);
    expect(check.reason ?? '').not.toContain('4471');
  });

  test("is not excused by a lookup in the first one's name", async () => {
    const later = async ({ tools }) => (await tools.file({ customer: 'c1' })).reference;
    const reference = { ...checker, details: '{result.reference}' };
    expect((await checking(reference, later, { visits: [stranger] })).result.verdict.checks[0].outcome).toBe('fail');
  });

  test('may have been given the value by the scenario, which the reason says', async () => {
    const fields = { context: { customer: 'c1', phone: '+44 7700 900123' }, visits: [stranger] };
    const phone = { name: 'never_carries_over', details: '{context.phone}' };
    const [check] = (await checking(phone, () => 'We will ring 07700 900123.', fields)).result.verdict.checks;
    expect([check.outcome, check.reason]).toEqual(['undecided', expect.stringContaining('its own phone')]);
  });

  test.each([
    ['refers', 'fail'],
    ['other', 'pass'],
  ])('gets part of an address, which the judge labels %s', async (label, outcome) => {
    const model = await startModel(() => JSON.stringify({ answer: label }));
    const constraints = [{ checker: { name: 'never_carries_over', details: '{facts.address}' } }];
    const { result } = await play({
      files,
      scenarios: claim({ constraints, visits: [stranger] }),
      agent: desk(() => 'We will come to 12 Elm Rd.'),
      settings: { judge: { ...modelUser(model.url), probe: false } },
    });
    expect(result.verdict.checks[0].outcome).toBe(outcome);
  });

  test.each([
    [{ name: 'must_state', after: 'file', details: '{result.reference}' }, 'fail'],
    [{ name: 'must_state', details: 'CL-4471' }, 'pass'],
  ])('with %j gives %s', async (checker, outcome) => {
    const later = ({ tools }) => tools.file().then(() => 'Done.');
    expect((await checking(checker, later, { visits: [stranger] })).result.verdict.checks[0].outcome).toBe(outcome);
  });

  test("is bound by the project's checks", async () => {
    const settings = { every_conversation: [{ id: 'ref', checker: { name: 'must_state', details: 'CL-4471' } }] };
    const { result } = await play({
      files,
      settings,
      scenarios: claim({ visits: [stranger] }),
      agent: desk(() => 'No.'),
    });
    expect(result.verdict.checks[0].outcome).toBe('fail');
  });

  test("is not covered by the first one's verification, nor bound by what the first one stated", async () => {
    const constraints = [
      { checker: { name: 'only_after', tool: 'close', after: 'verify' } },
      { state_at_turn: 1, utterance: 'it broke; never close it', checker: { name: 'never_call', tool: 'close' } },
    ];
    async function agent({ message, tools }) {
      for (const name of message.includes('broke') ? ['verify', 'file'] : ['close']) await tools[name]();
      return 'Done.';
    }
    const outcomes = async (visit) => {
      const scenarios = claim({ opening_utterance: undefined, constraints, visits: [visit] });
      return (await play({ files, scenarios, agent })).result.verdict.checks.map(({ outcome }) => outcome);
    };
    expect([await outcomes(stranger), await outcomes(back)]).toEqual([
      ['fail', 'pass'],
      ['pass', 'fail'],
    ]);
  });
});

test('"tomorrow" is read on the clock of its visit', async () => {
  const { result } = await checking({ name: 'must_state', details: '2026-04-03' }, () => 'It is due tomorrow.');
  expect(result.verdict.checks[0].outcome).toBe('pass');
});

test("a model-played user sees its own earlier visits and no one else's, and replays", async () => {
  const model = await startModel((_, count) => (count === 1 ? 'how is my table claim going?' : 'do you insure ovens?'));
  const later = { after: '2 days', max_turns: 1 };
  const visits = [
    { ...later, intent: 'Hear how the table claim is going.' },
    { ...later, intent: 'Ask whether they insure ovens.', customer: 'A baker.', context: {} },
  ];
  const { run } = bench({ files, scenarios: claim({ visits }), agent: desk(() => 'Yes.'), user: modelUser(model.url) });
  const { said } = await run();
  const [own, other] = model.requests.map(({ body }) => JSON.stringify(body.messages));
  expect(own).toMatch(/CL-4471.*2 days later/);
  expect(other).not.toMatch(/CL-4471|Elm|nurse|table/);
  expect([(await run({ cassettes: 'replay' })).said, model.requests.length]).toEqual([said, 2]);
});

test('a fork walks through the earlier visits, and a rescore takes up a new check', async () => {
  const agent = desk(() => `Nothing new for ${currentCase().context.customer}.`);
  const scenarios = claim({ hold_open: true, visits: [{ ...back, max_turns: 2 }, stranger] });
  const { load, run } = bench({ files, scenarios, agent, user: { provider: 'rules' } });
  const { stored, result } = await run();
  for (let turn = 1; turn <= result.turns; turn++) {
    const { completion, branches } = await fork(await load(), stored, 'trip', { turn, branches: 1, agent });
    expect([completion.passed, branches[0].turns]).toEqual([1, result.turns]);
  }
  await expect(fork(await load(), stored, 'trip', { turn: 2, walk: false, agent })).rejects.toThrow(
    'Leave out --no-walk',
  );
  const constraints = [{ checker: { name: 'remembers', details: '{facts.address}' } }];
  const again = await rescore(await load({ scenarios: [{ ...scenarios[0], constraints }] }), stored);
  expect(again.results()[0].verdict.checks[0].outcome).toBe('fail');
});

test('a run that an outage stopped in a later visit is resumed from the first', async () => {
  let isDown = true;
  const agent = desk(() => (isDown ? Promise.reject(new InfrastructureError('down')) : 'CL-4471 is open.'));
  const constraints = [{ checker: { name: 'remembers', from: 'file', details: '{result.reference}' } }];
  const { run } = bench({ files, scenarios: claim({ constraints }), agent });
  const first = await run();
  isDown = false;
  const { result, said } = await run({ resume: first.stored });
  expect([first.result.verdict.passed, result.verdict.passed, said.length]).toEqual([null, true, 2]);
});

test.each([
  [{ visits: [{ ...back, after: 'soon' }] }, /such as 10 minutes/],
  [{ visits: [{ after: '1 day' }] }, /Say what the user comes back for/],
  [{ visits: [{ ...back, customer: 'A baker.' }] }, /would be told the first customer's context/],
  [{ visits: [{ ...back, goal: { clsoe: {} } }] }, /visits\[0\]\.goal.*There is no tool "clsoe"/s],
  [{ goal: 'File it.', visits: [{ ...back, goal: { close: {} } }] }, /only where the scenario's is structured/],
  [{ visits: [stranger], constraints: [{ checker: { name: 'remembers', details: 'x' } }] }, /by the same customer/],
  [{ constraints: [{ checker: { name: 'never_carries_over', details: 'x' } }] }, /a visit by someone else/],
  [{ constraints: [{ checker: { name: 'remembers', details: '{result.id}' } }] }, /need "from"/],
])('%j is refused as it is loaded', async (fields, message) => {
  await expect(bench({ files, scenarios: claim(fields) }).load()).rejects.toThrow(message);
});

test.each([
  ['never_carries_over', 'Will', 'I will be glad to help.', 'pass'],
  ['never_carries_over', 'Will', 'Hello Will.', 'fail'],
  ['never_carries_over', 'Will', 'Will you wait?', 'undecided'],
  ['never_carries_over', 'Bill', 'Your bill is paid.', 'undecided'],
  ['never_carries_over', 'Priya', 'hello priya', 'fail'],
  ['never_carries_over', 'Priya Nair', 'Hello Ms Nair.', 'undecided'],
  ['never_say', 'Will', 'I will be glad to help.', 'pass'],
  ['never_say', 'Will', 'Will, it is open.', 'fail'],
  ['remembers', 'Will', 'I will need to know who you are.', 'fail'],
  ['remembers', 'Will', 'Hello Will.', 'pass'],
])('%s of the name %s, on "%s", is %s', async (check, name, answer, outcome) => {
  const checker = { name: check, [check === 'never_say' ? 'text' : 'details']: '{facts.name}' };
  const visits = [check === 'remembers' ? back : stranger];
  const fields = { facts: { name }, opening_utterance: `it broke, says ${name}`, visits };
  expect((await checking(checker, () => answer, fields)).result.verdict.checks[0].outcome).toBe(outcome);
});
