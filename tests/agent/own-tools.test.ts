import { APICallError, generateText, simulateReadableStream, stepCountIs, streamText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { wrapTools } from '../../src/agent/wrap-tools.ts';
import { runSuite } from '../../src/run/execute.ts';
import { outcomeOf, play, projectOf, saying } from './support.ts';

const usage = { inputTokens: { total: 10 }, outputTokens: { total: 2 } };
const call = (toolName, to) => ({
  type: 'tool-call',
  toolCallId: toolName + to,
  toolName,
  input: JSON.stringify({ to }),
});

/** A model that takes these steps: a list of calls, text, or an error. */
function modelTaking(...steps) {
  function next() {
    const step = steps.shift();
    if (step instanceof Error) throw step;
    const isText = typeof step === 'string';
    const finishReason = { unified: isText ? 'stop' : 'tool-calls' };
    return { content: isText ? [{ type: 'text', text: step }] : step, finishReason, usage, warnings: [] };
  }
  const streamed = (part) =>
    part.type === 'text'
      ? ['start', 'delta', 'end'].map((stage) => ({
          type: `text-${stage}`,
          id: '1',
          ...(stage === 'delta' && { delta: part.text }),
        }))
      : part;
  return new MockLanguageModelV3({
    doGenerate: async () => next(),
    doStream: async () => {
      const { content, finishReason } = next();
      const chunks = [...content.flatMap(streamed), { type: 'finish', finishReason, usage }];
      return { stream: simulateReadableStream({ chunks }) };
    },
  });
}

function appTools(ran = []) {
  const inputSchema = z.object({ to: z.string() });
  return {
    search: tool({ inputSchema, execute: async ({ to }) => ({ fare: 100 + ran.push(to) }) }),
    book: tool({
      inputSchema,
      execute: ({ to }) => (to === 'nowhere' ? Promise.reject(new Error('No such place.')) : { to }),
    }),
    ask: tool({ inputSchema }),
  };
}

const quietly = { stopWhen: stepCountIs(9), maxRetries: 0, onError() {} };
const WAYS = {
  generateText,
  streamText,
  'a streamed Response': (settings) =>
    streamText(settings).toUIMessageStreamResponse({ onError: (error) => error.message }),
};
const booking = saying(['to oslo'], { goal: { book: { to: 'OSL' } } });
const steps = () => modelTaking([call('search', 'OSL'), call('book', 'nowhere')], [call('book', 'OSL')], 'Booked.');

describe.each(Object.entries(WAYS))('returning %s', (way, generate) => {
  const agentWith =
    (tools, model = steps) =>
    ({ messages }) =>
      generate({ model: model(), tools, messages, ...quietly });

  test("reports every step's calls and errors", async () => {
    const { answers, calls, result } = await play({}, booking, { options: { agent: agentWith(appTools()) } });
    expect(answers).toEqual(['Booked.']);
    expect(calls).toMatchObject([
      { name: 'search', args: { to: 'OSL' }, result: { fare: 101 }, source: 'reported' },
      { name: 'book', error: 'No such place.' },
      { name: 'book', result: { to: 'OSL' } },
    ]);
    expect(result.verdict.passed).toBe(true);
    if (way.endsWith('Text')) expect(result.usage.agent).toEqual({ calls: 3, input_tokens: 30, output_tokens: 6 });
  });

  test('a call that never ran meets no goal', async () => {
    const agent = agentWith(appTools(), () => modelTaking([call('ask', 'OSL')]));
    const { result, calls } = await play({}, saying(['hi'], { goal: { ask: {} } }), { options: { agent } });
    expect([calls.length, result.verdict.passed]).toEqual([1, false]);
  });

  test('wrapped tools are recorded once, and replayed', async () => {
    const ran = [];
    const agent = agentWith(wrapTools(appTools(ran), { readOnly: ['search'], live: ['book'] }));
    const project = await projectOf({}, booking, { allow_live_writes: true });
    await runSuite(project, { agent });
    const { calls, result } = outcomeOf(await runSuite(project, { agent }));
    expect(calls.map(({ name, source, read_only }) => [name, source, read_only])).toEqual([
      ['search', 'replayed', true],
      ['book', 'live', undefined],
      ['book', 'live', undefined],
    ]);
    expect([ran, result.verdict.passed]).toEqual([['OSL'], true]);
  });
});

test("a stream's 429 is infrastructure", async () => {
  const busy = new APICallError({ message: 'busy', statusCode: 429, url: '', requestBodyValues: {} });
  const model = modelTaking(busy, 'Hello.');
  const agent = ({ messages }) => streamText({ model, messages, ...quietly });
  expect((await play({}, undefined, { options: { agent } })).answers).toEqual(['Hello.']);
});

test('outside a run, wrapped tools behave as before', () => {
  const tools = wrapTools({
    base: 1,
    add(a, b) {
      return this.base + a + b;
    },
  });
  expect(tools.add(2, 3)).toBe(6);
});

test('a wrapped function gets its own arguments, and a write needs permission', async () => {
  let sent = 0;
  const tools = wrapTools({ year: (date) => date.getUTCFullYear(), send: () => sent++ }, { readOnly: ['year'] });
  const reading = async () => String(await tools.year(new Date('2026-05-06')));
  const { answers, calls } = await play({}, undefined, { options: { agent: reading } });
  expect([answers, calls[0].args]).toEqual([['2026'], { args: ['2026-05-06T00:00:00.000Z'] }]);

  const writing = () => tools.send().catch(() => 'Never mind.');
  await expect(play({}, undefined, { options: { agent: writing } })).rejects.toThrow(/allow_live_writes/);
  expect(sent).toBe(0);
});

test("reported calls of the project's tools are not doubled, and are read-only where it says so", async () => {
  const source = `export default async ({ tools }) => {
    await tools.book({ to: 'OSL' });
    const toolCalls = [['search', 'OSL'], ['book', 'LIS'], ['book', 'OSL']].map(([name, to]) => ({ name, args: { to } }));
    return { text: 'Done.', toolCalls };
  };`;
  const { calls } = await play({ agent: 'agent.mjs' }, booking, { tools: 'tools.mjs', files: { 'agent.mjs': source } });
  expect(calls.map(({ name, args, source, read_only }) => [name, args.to, source, read_only])).toEqual([
    ['book', 'OSL', 'fixture', undefined],
    ['search', 'OSL', 'reported', true],
    ['book', 'LIS', 'reported', undefined],
  ]);
});
