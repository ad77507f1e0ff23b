// The costs workload. promptfoo's cache holds the judge's calls and, through fetchWithCache, the agent's.
import { cache } from 'promptfoo';
import { answer, toRequest } from './agent.mjs';
import { MAX_TURNS, STOP, scenarios } from './suite.mjs';
import { CONCURRENCY } from './workload.mjs';

async function complete(body) {
  const { data } = await cache.fetchWithCache(`${process.env.OPENAI_BASE_URL}/chat/completions`, toRequest(body));
  return data.choices[0].message;
}

export default {
  prompts: ['The agent has its own prompts.'],
  providers: [async (prompt) => ({ output: await answer(JSON.parse(prompt).slice(1), complete) })],
  sharing: false,
  ...(CONCURRENCY && { evaluateOptions: { maxConcurrency: CONCURRENCY } }),
  defaultTest: { provider: { id: 'promptfoo:simulated-user', config: { maxTurns: MAX_TURNS } } },
  tests: scenarios.map(({ id, persona, goal, brief }) => ({
    description: id,
    vars: { instructions: `You are a customer. ${persona} ${brief} When you have finished or give up, say ${STOP}.` },
    assert: [{ type: 'llm-rubric', value: `This goal was met: ${goal}`, provider: 'openai:chat:gpt-4o-mini' }],
  })),
};
