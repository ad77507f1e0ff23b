import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { saying } from '../agent/support.ts';
import { booker } from './model.mjs';
import { describeCalls, playWithSdks, startModel } from './support.ts';

const SHARED = `import { z } from 'zod';
  import { wrapTools } from ${JSON.stringify(resolve('dist/agent.js'))};
  const schema = z.object({ to: z.string() });
  const described = { name: 'book', id: 'book', description: 'Books' };
  const book = async ({ to }) => { if (to === 'nowhere') throw new Error('No such place.'); return { booked: to }; };
  const baseURL = process.env.OPENAI_BASE_URL;`;

// Each exports `plain`, `approving` and `wrapped` agents, and functions that return a result, whole or streamed.
const FRAMEWORKS = {
  'OpenAI Agents SDK': `import { Agent, OpenAIResponsesModel, run, tool } from '@openai/agents';
    import OpenAI from 'openai';
    const make = (needsApproval, wrap = (tools) => tools) => new Agent({ name: 'desk', model: new OpenAIResponsesModel(new OpenAI({ baseURL }), 'm'),
      tools: wrap([tool({ ...described, parameters: schema, execute: book, needsApproval })]) });
    export const plain = make(false), approving = make(true), wrapped = make(false, wrapTools);
    export const whole = ({ message }) => run(plain, message);
    export const streamed = ({ message }) => run(plain, message, { stream: true });
    export const triage = new Agent({ name: 'triage', model: plain.model, handoffs: [plain] });`,
  LangGraph: `import { createAgent, humanInTheLoopMiddleware, tool } from 'langchain';
    import { ChatOpenAI } from '@langchain/openai';
    import { END, interrupt, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
    const make = (middleware, wrap = (tools) => tools, streaming = false) => createAgent({ model: new ChatOpenAI({ model: 'm', streaming, configuration: { baseURL } }),
      tools: wrap([tool(book, { ...described, schema })]), middleware });
    export const plain = make([]), approving = make([humanInTheLoopMiddleware({ interruptOn: { book: true } })]), wrapped = make([], wrapTools);
    export const whole = ({ messages }) => plain.invoke({ messages });
    export const streamed = whole;
    export const asking = new StateGraph(MessagesAnnotation).addNode('desk', async () => {
      const done = interrupt({ question: 'Shall I book it?' }) === true && (await plain.invoke({ messages: 'book OSL' }));
      return { messages: [{ role: 'assistant', content: done ? 'Booked.' : 'Not booked.' }] };
    }).addEdge(START, 'desk').addEdge('desk', END).compile();`,
  Mastra: `import { Agent } from '@mastra/core/agent';
    import { createTool } from '@mastra/core/tools';
    import { createOpenAI } from '@ai-sdk/openai';
    const make = (requireApproval, wrap = (tools) => tools) => new Agent({ id: 'desk', name: 'desk', instructions: 'Book.', model: createOpenAI({ baseURL }).chat('m'),
      tools: wrap({ book: createTool({ ...described, inputSchema: schema, execute: book, requireApproval }) }) });
    export const plain = make(false), approving = make(true), wrapped = make(false, wrapTools);
    export const whole = ({ messages }) => plain.generate(messages);
    export const streamed = ({ messages }) => plain.stream(messages);`,
  'AI SDK': `import { ToolLoopAgent, tool } from 'ai';
    import { createOpenAI } from '@ai-sdk/openai';
    const make = (needsApproval, wrap = (tools) => tools) => new ToolLoopAgent({ model: createOpenAI({ baseURL }).chat('m'), maxRetries: 0,
      tools: wrap({ book: tool({ inputSchema: schema, execute: book, needsApproval }) }) });
    export const plain = make(false), approving = make(true), wrapped = make(false, wrapTools);
    export const whole = ({ messages }) => plain.generate({ messages });
    export const streamed = ({ messages }) => plain.stream({ messages });`,
};

function play(framework, name, scenario, { system, file = 'agent.mjs', ...settings } = {}) {
  const files = { [file]: SHARED + FRAMEWORKS[framework] };
  return playWithSdks({ agent: `./${file}:${name}`, ...system }, scenario, { files, ...settings });
}

describe.each(Object.keys(FRAMEWORKS))('%s', (framework) => {
  test.each(['agent.mjs', 'agent.ts'])(
    'an agent that %s exports keeps its history, and has its calls and tokens read',
    async (file) => {
      await startModel();
      const { calls, answers, result } = await play(framework, 'plain', saying(['book OSL', 'book nowhere', 'and?']), {
        file,
      });
      expect(describeCalls(calls.slice(0, 1))).toEqual(['1 book(OSL): ok']);
      expect(calls[0].result).toEqual({ booked: 'OSL' });
      expect(JSON.stringify(calls.slice(1))).toMatch(/No such place|An error occurred/);
      expect([calls.length, answers[2]]).toEqual([2, 'I recall 3 messages and 2 results.']);
      expect(result.usage.agent).toMatchObject({
        calls: 5,
        input_tokens: 500,
        output_tokens: 50,
        cached_input_tokens: 200,
      });
    },
  );

  test.each(['plain', 'whole', 'streamed'])('%s: only a call that worked meets a goal', async (name) => {
    await startModel();
    const scenarios = ['OSL', 'nowhere'].map((to) => saying([`book ${to}`], { id: to, goal: { book: { to } } }));
    const { run } = await play(framework, name, scenarios);
    const passed = Object.fromEntries(run.results().map(({ scenario, verdict }) => [scenario, verdict.passed]));
    expect(passed).toEqual({ OSL: true, nowhere: false });
    expect(run.results().map(({ usage }) => usage.agent.input_tokens)).toEqual([200, 200]);
  });

  test("a held call runs after the user's yes and not after a no, whose words reach the model", async () => {
    await startModel();
    const lines = ['book OSL', 'no, wait', 'book LIS', 'yes please', 'and?'];
    const { calls, answers, result } = await play(framework, 'approving', saying(lines));
    expect(answers[0]).toBe('I am about to book (to: OSL). Shall I go ahead?');
    expect(answers[1]).toContain('no, wait');
    expect(describeCalls(calls).filter((call) => !call.endsWith('not_run'))).toEqual(['4 book(LIS): ok']);
    expect(answers[4]).toBe('I recall 3 messages and 2 results.');
    expect(result.usage.agent).toMatchObject({ calls: 5, input_tokens: 500 });
  });

  test('a line that may or may not approve gets no verdict', async () => {
    await startModel();
    const { record } = await play(framework, 'approving', saying(['book OSL', 'vale, adelante']));
    expect(record).toMatchObject({ ending: 'simulator_error', error: expect.stringMatching(/not clear whether/) });
  });

  test('a wrapped tool is recorded once', async () => {
    await startModel();
    const { calls } = await play(framework, 'wrapped', saying(['book OSL']), { allow_live_writes: true });
    expect(calls).toMatchObject([{ name: 'book', source: 'recorded', result: { booked: 'OSL' } }]);
  });

  test("a provider's refused key is not the agent's failure", async () => {
    await startModel(() => ({
      status: 401,
      error: { message: 'Incorrect API key provided', code: 'invalid_api_key' },
    }));
    expect((await play(framework, 'plain', saying(['hello']))).record.ending).toBe('infrastructure_error');
  });

  test('a call is recorded although its turn then fails', async () => {
    await startModel((asked) =>
      asked.results[0] ? { status: 400, error: { message: 'context length exceeded' } } : booker(asked),
    );
    const { record, calls } = await play(framework, 'plain', saying(['book OSL']));
    expect([record.ending, ...describeCalls(calls)]).toEqual(['agent_error', '1 book(OSL): ok']);
  });
});

test('a handoff is no write, and the agent that took over answers the next turn', async () => {
  await startModel((asked) => {
    if (asked.tools[0] !== 'book') return { call: asked.tools[0], args: {} };
    return booker({ ...asked, results: asked.results.filter((result) => !result.includes('assistant')) });
  });
  const scenario = saying(['hello', 'book OSL'], { goal: { book: { to: 'OSL' }, '*': [] } });
  const { calls, result } = await play('OpenAI Agents SDK', 'triage', scenario);
  expect(calls).toMatchObject([
    { name: 'transfer_to_desk', read_only: true },
    { name: 'book', turn: 2 },
  ]);
  expect(result.verdict.passed).toBe(true);
});

test("a graph's own interrupt is resumed as the project says, and a sub-agent's calls are seen", async () => {
  await startModel();
  const system = { interrupts: { approve: true, reject: false } };
  const { answers, calls } = await play('LangGraph', 'asking', saying(['hello', 'no', 'hello', 'yes']), { system });
  expect(answers).toEqual(['Shall I book it?', 'Not booked.', 'Shall I book it?', 'Booked.']);
  expect(describeCalls(calls)).toEqual(['4 book(OSL): ok']);
  const unsaid = await play('LangGraph', 'asking', saying(['hello', 'yes'])).catch((error) => ({
    record: { error: error.message },
  }));
  expect(unsaid.record.error).toMatch(/interrupts: text/);
});
