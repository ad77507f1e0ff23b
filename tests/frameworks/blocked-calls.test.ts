import { describe, expect, test } from 'vitest';
import { saying } from '../agent/support.ts';
import { play } from './agents.ts';
import { startModel } from './support.ts';

const withTool = (options) =>
  `plain.clone({ tools: [tool({ ...described, parameters: schema, execute: book, ${options} })] })`;
const answering = (more) =>
  `createAgent({ model: plain.options.model, tools: plain.options.tools, middleware: [createMiddleware({ name: 'gate',
    wrapToolCall: ({ toolCall }) => new ToolMessage({ content: 'Ask a manager.', tool_call_id: toolCall.id, ${more} }) })] })`;
const guardrail = (type) =>
  withTool(
    `inputGuardrails: [{ name: 'g', run: async () => ({ behavior: { type: '${type}', message: 'Ask a manager.' } }) }]`,
  );

const IMPORTS = { LangGraph: `import { createMiddleware, ToolMessage } from 'langchain';` };
const RUNS = {
  'OpenAI Agents SDK': 'run(agent, message)',
  LangGraph: 'agent.invoke({ messages: message })',
  Mastra: 'agent.generate(message)',
};

describe.each(['agent', 'ownFunction'])('%s', (exported) => {
  test.each([
    ['a guardrail that allows it', 'OpenAI Agents SDK', guardrail('allow'), 'OSL', true],
    ['a guardrail that rejects it', 'OpenAI Agents SDK', guardrail('rejectContent'), 'OSL', false],
    ['a reworded throw', 'OpenAI Agents SDK', withTool(`errorFunction: () => 'Please call us.'`), 'nowhere', false],
    [
      'a reworded timeout',
      'OpenAI Agents SDK',
      withTool(`execute: () => new Promise(() => {}), timeoutMs: 20, timeoutErrorFunction: () => 'Please call us.'`),
      'OSL',
      null,
    ],
    ['middleware that answers for it', 'LangGraph', answering(''), 'OSL', null],
    ['middleware that blocks it', 'LangGraph', answering(`status: 'error'`), 'OSL', false],
    [
      'a hook that answers for it',
      'Mastra',
      `new Agent({ id: 'd', name: 'd', instructions: 'Book.', model: plain.model, tools: await plain.listTools(),
        hooks: { beforeToolCall: () => ({ proceed: false, output: 'Ask a manager.' }) } })`,
      'OSL',
      false,
    ],
  ])("a goal's call with %s (%s)", async (_, framework, agent, to, passed) => {
    await startModel();
    const code = `${IMPORTS[framework] ?? ''} export const agent = ${agent}, ownFunction = ({ message }) => ${RUNS[framework]};`;
    const { result } = await play(framework, exported, saying([`book ${to}`], { goal: { book: { to } } }), { code });
    expect(result.verdict.passed).toBe(passed);
    expect(result.ending).not.toBe('agent_error');
  });
});
