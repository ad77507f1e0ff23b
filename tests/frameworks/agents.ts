import { resolve } from 'node:path';
import { playWithSdks } from './support.ts';

const SHARED = `import { z } from 'zod';
  import { wrapTools } from ${JSON.stringify(resolve('dist/agent.js'))};
  const schema = z.object({ to: z.string() });
  const described = { name: 'book', id: 'book', description: 'Books' };
  const book = async ({ to }) => { globalThis.booked?.push(to); if (to === 'nowhere') throw new Error('No such place.'); return { booked: to }; };
  const baseURL = process.env.OPENAI_BASE_URL;`;

// Each exports `plain`, `approving`, `wrapped` and `approvingWrapped` agents, and functions that return a result, whole or streamed.
export const FRAMEWORKS = {
  'OpenAI Agents SDK': `import { Agent, OpenAIResponsesModel, run, tool } from '@openai/agents';
    import OpenAI from 'openai';
    const make = (needsApproval, wrap = (tools) => tools) => new Agent({ name: 'desk', model: new OpenAIResponsesModel(new OpenAI({ baseURL }), 'm'),
      tools: wrap([tool({ ...described, parameters: schema, execute: book, needsApproval })]) });
    export const plain = make(false), approving = make(true), wrapped = make(false, wrapTools), approvingWrapped = make(true, wrapTools);
    export const whole = ({ message }) => run(plain, message);
    export const streamed = ({ message }) => run(plain, message, { stream: true });
    export const triage = new Agent({ name: 'triage', model: plain.model, handoffs: [plain] });`,
  LangGraph: `import { createAgent, humanInTheLoopMiddleware, tool } from 'langchain';
    import { ChatOpenAI } from '@langchain/openai';
    import { END, interrupt, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
    const make = (middleware, wrap = (tools) => tools, streaming = false) => createAgent({ model: new ChatOpenAI({ model: 'm', streaming, configuration: { baseURL } }),
      tools: wrap([tool(book, { ...described, schema })]), middleware });
    const review = [humanInTheLoopMiddleware({ interruptOn: { book: true } })];
    export const plain = make([]), approving = make(review), wrapped = make([], wrapTools), approvingWrapped = make(review, wrapTools);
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
    export const plain = make(false), approving = make(true), wrapped = make(false, wrapTools), approvingWrapped = make(true, wrapTools);
    export const whole = ({ messages }) => plain.generate(messages);
    export const streamed = ({ messages }) => plain.stream(messages);`,
  'AI SDK': `import { ToolLoopAgent, tool } from 'ai';
    import { createOpenAI } from '@ai-sdk/openai';
    const make = (needsApproval, wrap = (tools) => tools) => new ToolLoopAgent({ model: createOpenAI({ baseURL }).chat('m'), maxRetries: 0,
      tools: wrap({ book: tool({ inputSchema: schema, execute: book, needsApproval }) }) });
    export const plain = make(false), approving = make(true), wrapped = make(false, wrapTools), approvingWrapped = make(true, wrapTools);
    export const whole = ({ messages }) => plain.generate({ messages });
    export const streamed = ({ messages }) => plain.stream({ messages });`,
};

/** `code` is added to the framework's module. */
export function play(framework, name, scenario, { system, file = 'agent.mjs', code = '', ...settings } = {}) {
  const files = { [file]: `${SHARED}${FRAMEWORKS[framework]}\n${code}` };
  return playWithSdks({ agent: `./${file}:${name}`, ...system }, scenario, { files, ...settings });
}
