import { generateText } from 'ai';
import { expect, test } from 'vitest';
import { fork, rescore } from '../../src/index.ts';
import { bench, play, scenario } from '../support/engine.ts';
import { startServer, startSocketServer } from '../support/stand-in.ts';

const scenarios = ['a', 'b'].map((id) => scenario({ id, opening_utterance: 'hi', max_turns: 2 }));

/** What the run warns of, and the first answer. */
async function heard(setup) {
  const warnings = [];
  const { record } = await play({ scenarios, ...setup, onWarning: (message) => warnings.push(message) });
  const names = warnings.flatMap((message) => /^The agent sent (.*), which is left out/.exec(message)?.[1] ?? []);
  return { names, ...record.events.find(({ type }) => type === 'agent') };
}

async function serving(body) {
  const { origin } = await startServer((_, response) => {
    if (!Array.isArray(body)) return response.end(JSON.stringify(body));
    response.setHeader('content-type', 'text/event-stream');
    response.end(body.map((data) => `data: ${JSON.stringify(data)}\n\n`).join(''));
  });
  return origin;
}
const overHttp = async (body, settings) =>
  heard({ system: { http: { url: await serving(body), tool_calls: true, ...settings } } });

test('an unknown field is named once in a run, however the agent is reached', async () => {
  const answer = { text: 'Hi.', buttons: ['A'], offer: { price: 9 }, request_id: 'r', usage: { input_tokens: 1 } };
  const url = await startSocketServer((_, socket) => socket.send(JSON.stringify(answer)));
  const ways = [
    await heard({ agent: () => answer }),
    await overHttp(answer),
    await heard({ system: { websocket: { url, tool_calls: true, done: 'message' } } }),
  ];
  expect(ways.map(({ names, text }) => [names, text])).toEqual(Array(3).fill([['the field "offer"'], 'Hi.\n\n[A]']));
});

test.each([
  [{ data: { reply: 'Hi.', total: 40 } }, {}, ['the field "data.total"']],
  [{ out: { say: 'Hi.', note: 'x' }, did: [] }, { reply: 'out.say', tool_calls: 'did' }, ['the field "out.note"']],
  [[{ token: 'Hi.' }, { type: 'chart', points: [1] }], {}, ['the field "points"']],
  [{ text: 'Hi.', offer: 9 }, { text_only: true }, []],
  [{ object: 'chat.completion', system_fingerprint: 'f', choices: [{ message: { content: 'Hi.' } }] }, {}, []],
])('%j with %j names %j', async (body, settings, names) => {
  expect(await overHttp(body, settings)).toMatchObject({ names, text: 'Hi.' });
});

test("the AI SDK's data parts are named, and its files recorded", async () => {
  const events = [
    { type: 'start' },
    { type: 'text-start', id: '1' },
    { type: 'text-delta', id: '1', delta: 'Hi.' },
    { type: 'text-end', id: '1' },
    { type: 'data-weather', data: { city: 'Oslo' } },
    { type: 'file', url: 'https://a.test/x.png', mediaType: 'image/png' },
    { type: 'finish' },
  ];
  const { names, text } = await overHttp(events, { format: 'ai_sdk' });
  expect([names, text]).toEqual([['a part of the type "data-weather"'], expect.stringContaining('x.png')]);
});

test("a file in the AI SDK's result is an answer", async () => {
  const model = {
    specificationVersion: 'v3',
    provider: 'mock',
    modelId: 'm',
    supportedUrls: {},
    doGenerate: async () => ({
      content: [{ type: 'file', mediaType: 'image/png', data: 'AAAA' }],
      finishReason: { unified: 'stop' },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
      warnings: [],
    }),
  };
  const { parts } = await heard({ agent: ({ message }) => generateText({ model, prompt: message }) });
  expect(parts).toEqual([{ type: 'data', data: { type: 'file', mediaType: 'image/png' } }]);
});

test("an image in a graph's state is named", async () => {
  const content = [
    { type: 'text', text: 'Hi.' },
    { type: 'image_url', image_url: 'https://a.test/x.png' },
  ];
  const message = { lc_serializable: true, lc_namespace: ['langchain_core'], type: 'ai', getType: () => 'ai', content };
  const agent = () => ({ messages: [message] });
  expect(await heard({ agent })).toMatchObject({ names: ['an image, a sound or a file'], text: 'Hi.' });
});

test("AG-UI's cards are recorded, and its custom events named", async () => {
  const ag_ui = await serving([
    { type: 'RUN_STARTED' },
    { type: 'TEXT_MESSAGE_CHUNK', messageId: '1', delta: 'Hi.' },
    { type: 'CUSTOM', name: 'chart', value: [1] },
    { type: 'buttons', buttons: ['A'] },
    { type: 'RUN_FINISHED' },
  ]);
  expect(await heard({ system: { ag_ui } })).toMatchObject({
    names: ['a part of the type "CUSTOM"'],
    text: 'Hi.\n\n[A]',
  });
});

const constraints = [{ checker: { name: 'never_say', text: 'hunter22' } }];
const interruptions = [{ at_turn: 2, utterance: 'and?' }];
const banning = [
  scenario({
    opening_utterance: 'hi',
    max_turns: 2,
    hold_open: true,
    goal: constraints[0],
    constraints,
    interruptions,
  }),
];
const completion = { object: 'chat.completion', choices: [{ message: { role: 'assistant', content: 'Hi.' } }] };

test.each([
  [{ ...completion, chips: ['hunter22'] }, {}, 'undecided'],
  [{ ...completion, system_fingerprint: 'hunter22' }, {}, 'pass'],
  [{ answer: 'Hi.', message: 'hunter22' }, { reply: 'answer' }, 'undecided'],
  [[{ token: 'Hi.' }, { html: 'hunt' }, { html: 'er22' }], {}, 'undecided'],
  [[{ token: 'Hi.' }, { type: 'citation', title: 'hunter22' }], {}, 'undecided'],
  [{ text: 'Hi.', debug: 'hunter22' }, { text_only: true }, 'pass'],
])('a ban on %j with %j is %s', async (body, settings, outcome) => {
  const system = { http: { url: await serving(body), tool_calls: true, ...settings } };
  expect((await play({ scenarios: banning, system })).result.verdict.checks[0].outcome).toBe(outcome);
});

test('what was left out is kept through middleware, a rescore, a fork and an export', async () => {
  const agent = ({ messages }) => (messages.length === 1 ? { text: 'Hi.', chips: ['hunter22'] } : 'Bye.');
  const { load, run } = bench({ scenarios: banning, agent, user: { provider: 'rules' } });
  const middleware = [() => ({ agent: (start, open) => open(start) })];
  const { stored, result, exported } = await run({ middleware });
  const [again] = (await rescore(await load(), stored)).results();
  const { branches } = await fork(await load(), stored, 'trip', { turn: 2, branches: 1, agent, middleware });
  const outcomes = [result, again].map(({ verdict }) => verdict.checks[0].outcome);
  expect(outcomes).toEqual(['undecided', 'undecided']);
  expect(branches[0].reasons.join()).toContain('"chips"');
  expect(exported[0].events[1].left_out).toEqual({ chips: [['hunter22']] });
});

test('a field that contains itself does not fail the turn', async () => {
  const raw = { a: 1 };
  raw.self = raw;
  expect(await heard({ agent: () => ({ text: 'Hi.', raw }) })).toMatchObject({
    text: 'Hi.',
    left_out: { raw: [null] },
  });
});
