import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { bench, chatty, modelUser, play, scenario } from '../support/engine.ts';
import { startModel } from '../support/stand-in.ts';

const oneTurn = (fields) => scenario({ opening_utterance: 'hi', max_turns: 1, ...fields });
const TOOLS = { 'tools.mjs': 'export default { fare: { readOnly: true, call: () => 250 } };' };

test('live events have times in order, and replayed ones have none', async () => {
  const { url } = await startModel(() => 'how much is it');
  async function agent({ tools }) {
    await sleep(20);
    return `It is ${await tools.fare()}.`;
  }
  const { run } = bench({ scenarios: [scenario({ max_turns: 1 })], user: modelUser(url), files: TOOLS, agent });
  const [user, call, answer] = (await run()).record.events;
  const times = [...user.span_ms, answer.span_ms[0], ...call.span_ms, answer.span_ms[1]];
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(answer.ms).toBe(answer.span_ms[1] - answer.span_ms[0]);
  expect(answer.ms).toBeGreaterThan(15);
  const { events } = (await run({ cassettes: 'replay' })).record;
  expect(events.map(({ span_ms }) => span_ms !== undefined)).toEqual([false, false, true]);
});

/** A model that calls `fare` once, and then answers. */
async function startAgentModel(delayMs) {
  const call = { id: 'call_x1', type: 'function', function: { name: 'fare', arguments: '{}' } };
  const { url } = await startModel(({ messages }) =>
    sleep(
      delayMs,
      messages.at(-1).role === 'tool' ? 'It is 250.' : { tool_calls: [call], finish_reason: 'tool_calls' },
    ),
  );
  return { provider: 'openai_compatible', base_url: url, model: 'm', system_prompt: 'Sell.', max_concurrency: 1 };
}

test("time in our queue for the agent's model is in the answer's span, and is not the agent's", async () => {
  const scenarios = ['a', 'b', 'c'].map((id) => oneTurn({ id, goal: { fare: {} } }));
  const { records } = await play({
    scenarios,
    files: TOOLS,
    system: { model: await startAgentModel(40) },
    concurrency: 3,
  });
  for (const { events } of records) {
    const { span_ms, ms } = events.at(-1);
    // Its two calls take 40 ms each, and wait for at least two of the others'.
    expect(ms).toBeGreaterThan(70);
    expect(span_ms[1] - span_ms[0] - ms).toBeGreaterThan(70);
    expect(events[1]).toMatchObject({ name: 'fare', by: 'agent', id: 'call_x1' });
  }
});

test("a reported call keeps its id, and is the agent's whatever it claims", async () => {
  const toolCalls = [{ name: 'book', args: {}, result: {}, toolCallId: 'tc_1', by: 'user' }];
  const { record } = await play({ scenarios: [oneTurn()], agent: () => ({ text: 'Done.', toolCalls }) });
  expect(record.events[1]).toMatchObject({ id: 'tc_1', by: 'agent' });
});

test("the rule-played user's decisions are stored with its words", async () => {
  const agent = ({ messages }) => (messages.length === 1 ? 'What is your email?' : chatty({ messages }));
  const { record } = await play({
    scenarios: [scenario({ facts: { email: 'a@b.c' } })],
    user: { provider: 'rules' },
    agent,
  });
  expect(record.events.flatMap(({ act }) => act ?? [])).toEqual([
    { kind: 'pursue', request: 'open' },
    { kind: 'inform', request: 'detail', facts: ['email'] },
    { kind: 'pursue', request: 'none' },
    { kind: 'pursue', request: 'none' },
    { kind: 'leave', request: 'none' },
  ]);
});

const throwing = (error) => () => Promise.reject(error);

test.each([
  ['agent_failed', { agent: throwing(new Error('oops')) }],
  ['timeout', { agent: () => new Promise(() => {}), system: { timeout_seconds: 0.05 } }],
  [
    'quota',
    {
      agent: throwing(
        Object.assign(new Error('You exceeded your current quota.'), { status: 429, code: 'insufficient_quota' }),
      ),
    },
  ],
  ['hook_failed', { files: { 'hooks.mjs': 'export function setup() { throw new Error("down"); }' } }],
  ['no_recording', { agent: ({ tools }) => tools.fare(), files: TOOLS, cassettes: 'replay' }],
])('the record and the result have the code %s beside the message', async (error_code, setup) => {
  const { record, result } = await play({ scenarios: [oneTurn()], agent: chatty, ...setup });
  for (const line of [record, result]) expect(line).toMatchObject({ error: expect.any(String), error_code });
});
