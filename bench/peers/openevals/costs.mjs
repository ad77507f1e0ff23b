// The costs workload. LangChain's file cache holds the calls of the user, the judge and the agent.
import { LocalFileCache } from '@langchain/classic/cache/file_system';
import { ChatOpenAI } from '@langchain/openai';
import { createLLMAsJudge, createLLMSimulatedUser, runMultiturnSimulation } from 'openevals';
import { answer } from './agent.mjs';
import { MAX_TURNS, STOP, scenarios } from './suite.mjs';
import { CONCURRENCY, pool } from './workload.mjs';

const cache = await LocalFileCache.create('cache');
const client = new ChatOpenAI({ model: 'gpt-4o-mini', cache });

async function complete({ model, messages, tools }) {
  const { content, tool_calls } = await new ChatOpenAI({ model, cache }).invoke(messages, { tools });
  const toOpenAi = ({ id, name, args }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  });
  return { content, tool_calls: tool_calls.map(toOpenAi) };
}

let passed = 0;
await pool(scenarios, CONCURRENCY ?? 1, async ({ persona, goal, brief }) => {
  const messages = [];
  let hasLeft = false;
  const { evaluatorResults } = await runMultiturnSimulation({
    // The user's leaving is kept from the agent, as in the other contenders.
    async app({ inputs: { content } }) {
      hasLeft = content === STOP;
      if (hasLeft) return { role: 'assistant', content: '' };
      messages.push({ role: 'user', content });
      messages.push({ role: 'assistant', content: await answer(messages, complete) });
      return { ...messages.at(-1) };
    },
    user: createLLMSimulatedUser({
      system: `You are a customer. ${persona} ${brief} When you have finished or give up, say ${STOP}.`,
      client,
    }),
    maxTurns: MAX_TURNS,
    stoppingCondition: () => hasLeft,
    // The trajectory has ids that are new in each run, so a judge that was given it would never be cached.
    trajectoryEvaluators: [
      () => createLLMAsJudge({ judge: client, prompt: `Was this goal met? ${goal}\n{outputs}` })({ outputs: messages }),
    ],
  });
  passed += Number(evaluatorResults[0].score);
});
console.log(`${passed} passed`);
