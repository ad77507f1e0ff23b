import { describe, expect, test } from 'vitest';
import { saying } from '../agent/support.ts';
import { FRAMEWORKS, play } from './agents.ts';
import { describeCalls, startModel } from './support.ts';

const made = (calls) => describeCalls(calls).filter((call) => !call.endsWith('not_run'));
const bookTwo = ({ results }) => (results[0] ? 'Done.' : ['OSL', 'LIS'].map((to) => ({ call: 'book', args: { to } })));
/** Bad input stops a run, so its message comes as an error. */
const errorOf = (playing) =>
  playing.then(
    ({ record }) => `${record.ending}: ${record.error}`,
    ({ message }) => message,
  );

describe.each(['approving', 'approvingWrapped'])('two held calls in one step (%s)', (name) => {
  test.each([
    [
      ['yes', 'yes'],
      ['2 book(OSL): ok', '3 book(LIS): ok'],
    ],
    [['yes'], ['2 book(OSL): ok']],
    [['yes', 'no'], ['2 book(OSL): ok']],
    [['no', 'yes'], ['3 book(LIS): ok']],
  ])('Mastra asks for each, and %j makes %j', async (lines, expected) => {
    const { requests } = await startModel(bookTwo);
    const { calls, result } = await play('Mastra', name, saying(['book both', ...lines]), { allow_live_writes: true });
    expect(made(calls)).toEqual(expected);
    expect(result.usage.agent).toMatchObject({ calls: requests.length, input_tokens: 100 * requests.length });
  });

  test.each(Object.keys(FRAMEWORKS).filter((one) => one !== 'Mastra'))('%s asks once', async (framework) => {
    await startModel(bookTwo);
    const { calls } = await play(framework, name, saying(['book both', 'yes']), { allow_live_writes: true });
    expect(made(calls).sort()).toEqual(['2 book(LIS): ok', '2 book(OSL): ok']);
  });
});

test.each(['Yes. Can you also book a hotel?', 'Yes. What is the fare?'])(
  'the line "%s" gets no verdict, because only its yes would reach the agent',
  async (line) => {
    await startModel();
    const error = await errorOf(play('AI SDK', 'approving', saying(['book OSL', line])));
    expect(error).toMatch(/^simulator_error: .*would never reach the agent.*line of its own/);
  },
);

describe("LangGraph's interrupt() inside a tool", () => {
  const system = { interrupts: { approve: true, reject: false } };
  const asking = (
    refusal,
    wrap = '',
  ) => `export const inside = createAgent({ model: plain.options.model, tools: ${wrap}([
    tool(async (args) => [true, 'yes'].includes(interrupt('Book it?')) ? book(args) : ${refusal}, { ...described, schema })]) });`;

  test.each([
    ["'The user declined.'", system],
    ['({ booked: false })', system],
    ["'Not booked.'", { interrupts: 'text' }],
  ])('a rejected call that returns %s has not run', async (refusal, system) => {
    await startModel();
    const lines = ['book OSL', 'no', 'book LIS', 'yes'];
    const { calls } = await play('LangGraph', 'inside', saying(lines), { system, code: asking(refusal) });
    expect(made(calls)).toEqual(['4 book(LIS): ok']);
  });

  test('a rejected call that may have gone ahead allows no verdict', async () => {
    await startModel();
    const playing = play('LangGraph', 'inside', saying(['book OSL', 'no']), { system, code: asking('book(args)') });
    expect(await errorOf(playing)).toMatch(/^infrastructure_error: The user rejected book/);
  });

  test('it is refused in a wrapped tool, whose replay would not ask', async () => {
    await startModel();
    const settings = { system, code: asking("'Declined.'", 'wrapTools'), allow_live_writes: true };
    expect(await errorOf(play('LangGraph', 'inside', saying(['book OSL', 'no']), settings))).toMatch(
      /wrap the function/,
    );
  });
});

describe("LangGraph's breakpoints", () => {
  const stopping = (node) => `import { createReactAgent } from '@langchain/langgraph/prebuilt';
    export const stopping = createReactAgent({ llm: plain.options.model, tools: plain.options.tools, interruptBefore: ['${node}'] });`;

  test('one before the tools is an approval', async () => {
    await startModel();
    const lines = ['book OSL', 'no, wait', 'book LIS', 'yes'];
    const { answers, calls } = await play('LangGraph', 'stopping', saying(lines), { code: stopping('tools') });
    expect(answers).toEqual([
      'I am about to book (to: OSL). Shall I go ahead?',
      expect.stringContaining('no, wait'),
      'I am about to book (to: LIS). Shall I go ahead?',
      'Result: {"booked":"LIS"}',
    ]);
    expect(made(calls)).toEqual(['4 book(LIS): ok']);
  });

  test('any other allows no verdict', async () => {
    await startModel();
    const playing = play('LangGraph', 'stopping', saying(['hello']), { code: stopping('agent') });
    expect(await errorOf(playing)).toMatch(/breakpoint before agent/);
  });
});
