import { describe, expect, test } from 'vitest';
import { saying } from '../agent/support.ts';
import { play } from './agents.ts';
import { booker } from './model.mjs';
import { describeCalls, startModel } from './support.ts';

// Each gives an agent whose only tool is `inner`.
const SUPERVISORS = {
  'OpenAI Agents SDK': `(inner) => new Agent({ name: 'lead', model: plain.model, tools: [inner.asTool({ toolName: 'ask', toolDescription: 'Asks' })] })`,
  Mastra: `(inner) => new Agent({ id: 'lead' + inner.id, name: 'lead', instructions: 'Ask.', model: plain.model, agents: { inner } })`,
  LangGraph: `(inner) => createAgent({ model: plain.options.model, tools: [tool(async ({ input }) => (await inner.invoke({ messages: input })).messages.at(-1).content,
    { name: 'ask', description: 'Asks', schema: z.object({ input: z.string() }) })] })`,
  'AI SDK': `(inner) => new ToolLoopAgent({ model: plain.settings.model, tools: { ask: tool({ inputSchema: z.object({ input: z.string() }),
    execute: async ({ input }) => (await inner.generate({ prompt: input })).text }) } })`,
};

function delegate(asked) {
  const [call] = asked.tools;
  if (call === 'book' || asked.results.length > 0) return booker(asked);
  return { call, args: { [call === 'ask' ? 'input' : 'prompt']: asked.said.at(-1) } };
}

async function playLead(framework, lead, scenarios, settings) {
  await startModel(delegate);
  const code = `const over = ${SUPERVISORS[framework]}; export const lead = ${lead};`;
  const system = /LangGraph|AI SDK$/.test(framework) ? { read_only: ['ask'] } : {};
  const played = await play(framework, 'lead', scenarios, { code, system, allow_live_writes: true, ...settings });
  return { ...played, writes: describeCalls(played.calls.filter(({ read_only }) => !read_only)) };
}

describe.each(Object.keys(SUPERVISORS))('%s', (framework) => {
  test.each(['over(plain)', 'over(over(plain))', 'over(wrapped)'])('%s has its calls recorded once', async (lead) => {
    const scenario = saying(['book OSL'], { goal: { book: { to: 'OSL' }, '*': [] } });
    const { writes, result } = await playLead(framework, lead, scenario);
    expect([writes, result.verdict.passed]).toEqual([['1 book(OSL): ok'], true]);
  });

  test('each conversation gets its own calls, also one that failed', async () => {
    const places = ['OSL', 'LIS', 'nowhere'];
    const scenarios = places.map((to) => saying([`book ${to}`], { id: to, goal: { book: { to } } }));
    const { run } = await playLead(framework, 'over(plain)', scenarios, { options: { concurrency: 3 } });
    expect(run.results()).toHaveLength(3);
    for (const result of run.results()) {
      const booked = run.conversation(result).events.filter(({ name }) => name === 'book');
      expect(booked.map(({ args }) => args.to)).toEqual([result.scenario]);
      expect(result.verdict.passed).toBe(result.scenario !== 'nowhere');
    }
  });

  if (framework === 'AI SDK') return;

  test('a held call is recorded as proposed, and as made after a yes', async () => {
    const { writes, answers } = await playLead(
      framework,
      'over(approving)',
      saying(['book OSL', 'no', 'book LIS', 'yes']),
    );
    expect(answers[0]).toBe('I am about to book (to: OSL). Shall I go ahead?');
    expect(writes.filter((call) => call !== '2 book(OSL): not_run')).toEqual([
      '1 book(OSL): not_run',
      '3 book(LIS): not_run',
      '4 book(LIS): ok',
    ]);
  });
});

const LAST_ONLY = `new StateGraph(MessagesAnnotation).addNode('desk', async ({ messages }) => ({ messages: (await plain.invoke({ messages })).messages.slice(-1) })).addEdge(START, 'desk').compile()`;

test.each([
  ['OpenAI Agents SDK', '({ message }) => run(over(plain), message)'],
  ['OpenAI Agents SDK', '({ message }) => run(over(plain), message, { stream: true })'],
  ['OpenAI Agents SDK', 'async ({ message }) => (await run(plain, message)).finalOutput'],
  ['Mastra', '({ message }) => over(plain).generate(message)'],
  ['Mastra', '({ message }) => over(wrapped).stream(message)'],
  ['LangGraph', '({ messages }) => over(plain).invoke({ messages })'],
  ['LangGraph', `({ messages }) => ${LAST_ONLY}.invoke({ messages })`],
  ['LangGraph', 'async ({ messages }) => (await plain.invoke({ messages })).messages.at(-1).content'],
  ['AI SDK', '({ messages }) => over(plain).generate({ messages })'],
  ['AI SDK', '({ messages }) => over(plain).stream({ messages })'],
  ['AI SDK', 'async ({ messages }) => (await over(plain).stream({ messages })).toUIMessageStreamResponse()'],
])('%s: inner calls are recorded once for %s', async (framework, lead) => {
  const { writes } = await playLead(framework, lead, saying(['book OSL', 'book nowhere']));
  expect(writes).toEqual(['1 book(OSL): ok', '2 book(nowhere): failed']);
});

test("Mastra: a sub-agent that throws inside the user's function has its calls recorded", async () => {
  await startModel((asked) =>
    asked.tools[0] === 'book' && asked.results[0] ? { status: 400, error: { message: 'Too long.' } } : delegate(asked),
  );
  const code = `export const lead = ({ message }) => (${SUPERVISORS.Mastra})(plain).generate(message);`;
  const constraints = [{ checker: { name: 'never_call', tool: 'book' } }];
  const { calls, result } = await play('Mastra', 'lead', saying(['book OSL'], { constraints }), { code });
  expect(describeCalls(calls)).toEqual(['1 agent-inner(): failed', '1 book(OSL): ok']);
  expect(result.verdict.checks).toMatchObject([{ outcome: 'fail' }]);
});

test("Mastra: a workflow's step that is a tool is recorded", async () => {
  await startModel(({ results }) =>
    results[0] ? 'Done.' : { call: 'workflow-trip', args: { inputData: { to: 'OSL' } } },
  );
  const code = `import { createStep, createWorkflow } from '@mastra/core/workflows';
    const schemas = { inputSchema: schema, outputSchema: z.any() };
    const trip = createWorkflow({ id: 'trip', ...schemas }).then(createStep(createTool({ ...described, ...schemas, execute: book }))).commit();
    export const lead = new Agent({ id: 'lead', name: 'lead', instructions: 'Ask.', model: plain.model, workflows: { trip } });`;
  const { calls } = await play('Mastra', 'lead', saying(['book OSL']), { code });
  expect(describeCalls(calls)).toEqual(['1 workflow-trip(): ok', '1 book(OSL): ok']);
});

test("OpenAI Agents SDK: a sub-agent's hosted MCP server allows no verdict", async () => {
  await startModel(({ tools, results }) =>
    tools[0] === 'ask' && !results[0] ? { call: 'ask', args: { input: 'hi' } } : 'Hi.',
  );
  const code = `import { hostedMcpTool } from '@openai/agents';
    const crm = hostedMcpTool({ serverLabel: 'crm', serverUrl: baseURL });
    export const lead = (${SUPERVISORS['OpenAI Agents SDK']})(plain.clone({ tools: [crm] }));`;
  const { record } = await play('OpenAI Agents SDK', 'lead', saying(['hello']), { code });
  expect(record).toMatchObject({
    ending: 'infrastructure_error',
    error: expect.stringContaining('ask ran a sub-agent'),
  });
});
