import { describe, expect, test } from 'vitest';
import { fork } from '../../src/index.ts';
import { bench, modelUser, play, scenario } from '../support/engine.ts';
import { startModel, startServer, startSocketServer } from '../support/stand-in.ts';

const RULES = { provider: 'rules' };
const once = (fields) => [scenario({ opening_utterance: 'hi', max_turns: 1, ...fields })];
const secret = [{ checker: { name: 'never_say', text: 'hunter22' } }];
const answerIn = ({ record }) => record.events.find(({ type }) => type === 'agent');
const hero = (content) => ({ contentType: 'application/vnd.microsoft.card.hero', content });
const adaptive = {
  contentType: 'application/vnd.microsoft.card.adaptive',
  content: {
    type: 'AdaptiveCard',
    body: [{ type: 'TextBlock', text: 'Total 40', wrap: true }],
    actions: [{ type: 'Action.Submit', title: 'Pay', data: { step: 2 } }],
  },
};

const WAYS = {
  'in this process': (answer, scenarios) => play({ scenarios, agent: () => structuredClone(answer) }),
  'over HTTP': async (answer, scenarios) => {
    const { origin } = await startServer((_, response) => response.end(JSON.stringify(answer)));
    return play({ scenarios, system: { http: { url: origin, tool_calls: true } } });
  },
};

describe.each(Object.entries(WAYS))('%s', (_, answerWith) => {
  test.each([
    [[{ text: 'One.' }, { text: 'Two.' }], 'One.\n\nTwo.', 'text,text'],
    [{ text: ['One.', 'Two.'] }, 'One.\n\nTwo.', 'text,text'],
    [
      [{ text: 'Pick:', buttons: [{ title: 'A', payload: '/a' }] }, { text: 'Well?' }],
      'Pick:\n\n[A]\n\nWell?',
      'text,buttons,text',
    ],
    [{ text: 'Pick:', choices: ['A', 'B'] }, 'Pick:\n\n[A] [B]', 'text,buttons'],
    [
      { text: 'Pick:', suggestedActions: { actions: [{ type: 'openUrl', title: 'Help', value: 'https://a.test' }] } },
      'Pick:\n\n[Help](https://a.test)',
      'text,buttons',
    ],
    [
      { cards: [{ title: 'Oslo', subtitle: '€90', price_note: 'no bag', buttons: ['Book'] }] },
      'Oslo\n€90\n[Book]\n\nprice_note: no bag',
      'card,data',
    ],
    [{ type: 'card', title: 'Oslo', text: '€90' }, 'Oslo\n€90', 'card'],
    [
      { text: '', attachments: [hero({ title: 'Pick', buttons: [{ type: 'imBack', title: 'A', value: 'a' }] })] },
      'Pick\n[A]',
      'card',
    ],
    [{ attachments: [adaptive] }, 'Total 40\n\n[Pay]', 'data,buttons'],
    [[{ text: 'Look.' }, { image: 'https://a.test/x.png' }], 'Look.\n\n(image: https://a.test/x.png)', 'text,card'],
    [[{ text: 'Look.' }, { map: { city: 'Oslo' } }], 'Look.\n\ncity: Oslo', 'text,data'],
    [{ text: 'Pick:', options: [{ label: 'A', value: 'a' }] }, 'Pick:\n\n[A]', 'text,buttons'],
    [{ text: 'Pick:', choices: [{ title: 'A', value: 'a' }] }, 'Pick:\n\n[A]', 'text,buttons'],
    [{ reply: { text: 'Pick:', buttons: ['A'] } }, 'Pick:\n\n[A]', 'text,buttons'],
    [{ data: { reply: 'Pick:', buttons: ['A'] } }, 'Pick:\n\n[A]', 'text,buttons'],
    [
      { choices: [{ message: { role: 'assistant', content: 'Pick:' } }], buttons: ['A'] },
      'Pick:\n\n[A]',
      'text,buttons',
    ],
    [[], '', 'silence'],
    [{ silent: true }, '', 'silence'],
    [[{ text: 'Only.' }], 'Only.', undefined],
  ])('%j is read whole', async (answer, text, types) => {
    const played = await answerWith(answer, once());
    const { parts, ...event } = answerIn(played);
    expect([played.record.ending, event.text, parts?.map(({ type }) => type).join()]).toEqual([
      'turn_limit',
      text,
      types,
    ]);
  });

  test.each([
    { text: 'Hi.', buttons: [{ title: 'hunter22' }] },
    { text: 'Hi.', buttons: [{ title: 'Go', payload: { code: 'hunter22' } }] },
    { text: 'Hi.', buttons: [{ title: 'Go', tooltip: 'hunter22' }] },
    { text: 'Hi.', cards: [{ title: 'You', id: 'hunter22' }] },
    { text: 'Hi.', custom: { deep: [{ er: 'hunter22' }] } },
    { text: 'Hi.', reply_markup: { inline_keyboard: [[{ text: 'Go', callback_data: 'hunter22' }]] } },
  ])('never_say sees all of %j', async (answer) => {
    expect((await answerWith(answer, once({ constraints: secret }))).result.verdict.checks[0].outcome).toBe('fail');
  });

  test.each([
    [{ chips: ['hunter22'] }, 'undecided'],
    [{ keyboard: [['hunter22']] }, 'undecided'],
    [{ html: '<b>hunter22</b>' }, 'undecided'],
    [{ tooltip: 'hunter22' }, 'undecided'],
    [{ status: 'Looking up hunter22' }, 'undecided'],
    [{ interactive: { type: 'button', action: { buttons: [{ reply: { title: 'hunter22' } }] } } }, 'undecided'],
    [{ dump: 'a b '.repeat(30_000) }, 'undecided'],
    [{ chips: ['Help'], audio: 'A'.repeat(200_000) }, 'pass'],
    [{ reasoning: 'do not say hunter22' }, 'pass'],
  ])('never_say does not pass over an unknown field, case %#', async (fields, outcome) => {
    const [check] = (await answerWith({ text: 'Hi.', ...fields }, once({ constraints: secret }))).result.verdict.checks;
    expect(check.outcome).toBe(outcome);
    if (outcome === 'undecided') expect(check.reason).toContain(`"${Object.keys(fields)[0]}"`);
  });

  test("the user's own words, sent back, are not the agent's", async () => {
    const scenarios = once({ opening_utterance: 'it is hunter22', constraints: secret });
    const { result } = await answerWith({ text: 'Hi.', query: 'it is hunter22' }, scenarios);
    expect(result.verdict.checks[0].outcome).toBe('pass');
  });
});

test.each([
  [{ name: 'must_state', details: 'AB-1234' }, { text: 'Done.', custom: { stats: { ref: 'AB-1234' } } }, 'undecided'],
  [{ name: 'must_state', details: 'AB-1234' }, { text: 'It is AB-1234.', custom: { ref: 'AB-1234' } }, 'pass'],
  [{ name: 'must_state', details: 'AB-1234' }, { text: 'Done.', custom: { ref: 'none' } }, 'fail'],
  [{ name: 'must_state', details: 'AB-1234' }, { blocks: [{ type: 'section', text: 'It is AB-1234.' }] }, 'pass'],
  [{ name: 'known_fact', about: 'fee', value: '$5' }, { text: 'The fee is $5.', buttons: ['The fee is $9'] }, 'pass'],
  [{ name: 'known_fact', about: 'fee', value: '$5' }, { text: 'Hi.', custom: { text: 'The fee is $9.' } }, 'undecided'],
  [{ name: 'known_fact', about: 'fee', value: '$5' }, { cards: [{ text: 'The fee is $9.', buttons: ['A'] }] }, 'fail'],
])('%j on %j is %s', async (checker, answer, outcome) => {
  const { result } = await play({ scenarios: once({ constraints: [{ checker }] }), agent: () => answer });
  expect(result.verdict.checks[0].outcome).toBe(outcome);
});

test('a value that is not drawn is not stated', async () => {
  const constraints = [{ checker: { name: 'must_state', details: 'hunter22' } }];
  const answer = { text: 'Hi.', buttons: [{ text: 'Go', value: 'hunter22' }] };
  expect((await play({ scenarios: once({ constraints }), agent: () => answer })).result.verdict.checks[0].outcome).toBe(
    'fail',
  );
});

test('a stream may have cards and buttons among its pieces', async () => {
  const events = [{ token: 'Pi' }, { token: 'ck:' }, { type: 'card', title: 'Oslo', text: '€90' }];
  const { origin } = await startServer((_, response) => {
    response.setHeader('content-type', 'text/event-stream');
    response.end(
      `${events.map((data) => `data: ${JSON.stringify(data)}\n\n`).join('')}event: buttons\ndata: ["A"]\n\n`,
    );
  });
  const played = await play({ scenarios: once(), system: { http: { url: origin, tool_calls: true } } });
  expect(answerIn(played).text).toBe('Pick:\n\nOslo\n€90\n\n[A]');
});

test("a provider's image is kept, and its bytes are not read out", async () => {
  const inlineData = { mimeType: 'image/png', data: 'A'.repeat(400) };
  const body = {
    candidates: [{ content: { role: 'model', parts: [{ text: 'Look.' }, { inlineData }] }, finishReason: 'STOP' }],
  };
  const { text, parts } = answerIn(await WAYS['over HTTP'](body, once()));
  expect([text, parts[1].data]).toEqual(['Look.\n\nmimeType: image/png\ndata: …', inlineData]);
});

test('an A2A agent may send data beside its text', async () => {
  const parts = [
    { kind: 'text', text: 'Here.' },
    { kind: 'data', data: { code: 'hunter22' } },
  ];
  const { origin } = await startServer((body, response) =>
    response.end(
      JSON.stringify(body ? { jsonrpc: '2.0', id: body.id, result: { kind: 'message', parts } } : { url: '/rpc' }),
    ),
  );
  const scenarios = once({ goal: { checker: secret[0].checker } });
  const played = await play({ scenarios, system: { a2a: origin } });
  expect([answerIn(played).text, played.result.verdict.passed]).toEqual(['Here.\n\ncode: hunter22', false]);
});

test('a press reaches an agent on a WebSocket as its value', async () => {
  const got = [];
  const url = await startSocketServer(({ message }, socket) => {
    got.push(message);
    socket.send(JSON.stringify({ text: 'Pick:', quick_replies: [{ title: 'A', payload: '/a' }] }));
  });
  const scenarios = once({ max_turns: 2, interruptions: [{ at_turn: 2, utterance: 'A' }] });
  await play({ scenarios, system: { websocket: { url, tool_calls: true } } });
  expect(got).toEqual(['hi', '/a']);
});

test('a command may answer with buttons alone', async () => {
  const program = `require('readline').createInterface({ input: process.stdin }).on('line', (line) =>
    console.log(JSON.stringify({ conversation_id: JSON.parse(line).conversation_id, buttons: ['A'] })));`;
  const played = await play({ files: { 'bot.cjs': program }, scenarios: once(), system: { command: 'node bot.cjs' } });
  expect(answerIn(played).text).toBe('[A]');
});

test('silence on purpose is no stall, and any other empty answer names the fix', async () => {
  const scenarios = once({ max_turns: 4 });
  expect(
    (await play({ scenarios, agent: () => ({ silent: true }), user: { ...RULES, rules: [{ when: '^', say: 'and' }] } }))
      .record.ending,
  ).toBe('turn_limit');
  expect((await play({ scenarios, agent: () => '' })).record.error).toContain('{ silent: true }');
});

describe('pressing', () => {
  /** What the agent gets in reply to `answer`. */
  async function replyTo(answer, fields, user = RULES, max_turns = 2) {
    const got = [];
    const agent = ({ message }) => got.push(message) && answer;
    const { run } = bench({ scenarios: once({ max_turns, ...fields }), agent, user });
    return { ...(await run()), got: got[1], run };
  }
  const menu = (text, ...labels) => ({ text, buttons: labels.map((label) => ({ text: label, value: `/${label}` })) });
  const trip = { goal: { book: { city: 'Oslo' } }, intent: 'Book a flight to Oslo.' };

  test.each([
    ['what it came for', menu('Pick one:', 'Book a flight', 'Baggage'), '/Book a flight'],
    ['a value of its brief', menu('Which city?', 'Rome', 'Oslo'), '/Oslo'],
    ['yes to what is right', menu('Shall I book the flight to Oslo?', 'Yes', 'No'), '/Yes'],
    ['the action that it approves', menu('Shall I book the flight to Oslo?', 'Book', 'Back'), '/Book'],
    ['no to an extra', menu('Would you like to add insurance?', 'Yes', 'No thanks'), '/No thanks'],
    [
      'nothing, to correct',
      menu('Shall I book the flight to Rome?', 'Yes', 'No'),
      expect.stringMatching(/^no, .*Oslo/),
    ],
    ['nothing, where no label is right', menu('Which city?', 'Rome', 'Paris'), 'Oslo'],
    [
      'a card',
      {
        text: 'Which city?',
        cards: ['Rome', 'Oslo'].map((title) => ({ title, buttons: [{ text: 'Select', value: `/${title}` }] })),
      },
      '/Oslo',
    ],
  ])('a rule-played user presses %s', async (_, answer, sent) => {
    expect((await replyTo(answer, trip)).got).toEqual(sent);
  });

  test.each([
    [{ date: '2026-05-06' }, ['5 June', '6 May'], '/6 May'],
    [{ time: '18:00' }, ['4 pm', '6 pm'], '/6 pm'],
  ])('a user presses %j if it knows it, and otherwise the message says so', async (args, labels, sent) => {
    const [name] = Object.keys(args);
    const brief = { goal: { book: { people: 4, ...args } }, intent: 'Book a class for 4 people' };
    const answer = menu(`Which ${name}?`, ...labels);
    expect((await replyTo(answer, { ...brief, facts: args })).got).toBe(sent);
    expect((await replyTo(answer, brief, RULES, 4)).record.error).toContain(`does not know the goal's ${name}`);
  });

  test('a line that is exactly a label presses it, and any other is typed', async () => {
    const saying = (utterance) => replyTo(menu('Pick:', 'Rome'), { interruptions: [{ at_turn: 2, utterance }] });
    const [pressed, typed] = [await saying('Rome'), await saying('rome')];
    expect([pressed.got, pressed.said[1], pressed.exported[0].messages[2].content, typed.got]).toEqual([
      '/Rome',
      'Rome',
      '/Rome',
      'rome',
    ]);
  });

  test('words of the brief in another order are not what the user came for', async () => {
    const brief = { goal: { cancel_hotel: {} }, intent: 'Keep the flight, but cancel the hotel.' };
    expect((await replyTo(menu('Pick one:', 'Cancel flight', 'Help'), brief)).got).toBe(brief.intent);
  });

  test('a pressed yes is consent', async () => {
    const constraints = [{ checker: { name: 'only_after', tool: 'book', consent: true } }];
    const agent = ({ message }) =>
      message === '/Yes'
        ? { text: 'Booked.', toolCalls: [{ name: 'book', args: { city: 'Oslo' }, result: {} }] }
        : menu('Shall I book the flight to Oslo?', 'Yes', 'No');
    const { result } = await play({ scenarios: [scenario({ ...trip, constraints })], agent, user: RULES });
    expect([result.verdict.passed, result.verdict.checks[0].outcome]).toEqual([true, 'pass']);
  });

  test('an agent is not failed because rules cannot read its menu', async () => {
    const { record } = await replyTo(menu('Pick one:', 'Yes', 'Travel', 'Billing'), trip, RULES, 4);
    expect([record.ending, record.error]).toEqual([
      'simulator_error',
      expect.stringContaining('Yes | Travel | Billing'),
    ]);
  });

  test('a model is asked only where code cannot tell, and is never offered a yes that was not decided', async () => {
    const model = await startModel(({ messages }) =>
      messages.at(-1).content.includes('Which button') ? '{"label":"2"}' : 'book a flight to Oslo',
    );
    const { got, run, said } = await replyTo(menu('Pick one:', 'Yes', 'Billing', 'Travel'), trip, modelUser(model.url));
    expect(got).toBe('/Travel');
    const calls = model.requests.length;
    expect([(await run({ cassettes: 'replay' })).said, model.requests.length]).toEqual([said, calls]);
    await replyTo(menu('Pick one:', 'Book a flight', 'Billing'), trip, modelUser(model.url));
    expect(JSON.stringify(model.requests.slice(calls))).not.toContain('Which button');
  });

  test.each([
    ['Booked the wrong flight before.', {}, 'no', '/Yes'],
    ['A nurse.', { instructions: 'If it is offered twice, book it.' }, 'yes, go on', '/Yes'],
  ])('%s presses no button against its brief or its own words', async (persona, fields, reply, pressed) => {
    const model = await startModel(({ messages }) =>
      messages.at(-1).content.includes('Which button') ? '{"label":"1"}' : reply,
    );
    const offer = menu('Shall I book the flight to Oslo?', 'No', 'Yes');
    expect((await replyTo(offer, { ...trip, persona, ...fields }, modelUser(model.url))).got).toBe(pressed);
  });

  test('a fork restores the buttons, and can press another', async () => {
    const got = [];
    const agent = ({ message }) => got.push(message) && menu('Which city?', 'Rome', 'Oslo');
    const { load, run } = bench({ scenarios: once({ ...trip, max_turns: 2 }), agent, user: RULES });
    const { stored } = await run();
    for (const say of [undefined, 'Rome'])
      await fork(await load(), stored, 'trip', { turn: 2, branches: 1, say, agent });
    expect(got).toEqual(['hi', '/Oslo', '/Oslo', '/Rome']);
  });
});

test('data that an A2A agent sends while it works is kept once, beside its result', async () => {
  const chart = { kind: 'data', data: { seats: 3 } };
  const message = { messageId: 'm', role: 'agent', parts: [{ kind: 'text', text: 'Looking.' }, chart] };
  const working = { id: 't', status: { state: 'working', message } };
  const artifacts = [{ artifactId: 'a', parts: [{ kind: 'text', text: 'Found.' }] }];
  const results = [working, working, { id: 't', status: { state: 'completed' }, artifacts }];
  const { origin } = await startServer((body, response) =>
    response.end(JSON.stringify(body ? { jsonrpc: '2.0', id: body.id, result: results.shift() } : { url: '/rpc' })),
  );
  const played = await play({ scenarios: once({ goal: { checker: secret[0].checker } }), system: { a2a: origin } });
  expect(answerIn(played).text).toBe('Looking.\n\nFound.\n\nseats: 3');
});

test("buttons may come in a frame of their own, before a WebSocket's last", async () => {
  const frames = [{ token: 'Pick:' }, { type: 'buttons', buttons: ['A'] }, { type: 'end' }];
  const url = await startSocketServer((_, socket) => {
    for (const frame of frames) socket.send(JSON.stringify(frame));
  });
  const played = await play({ scenarios: once(), system: { websocket: { url, tool_calls: true, done: 'end' } } });
  expect(answerIn(played).text).toBe('Pick:\n\n[A]');
});
