// The costs workload. promptfoo's cache holds the judge's calls and, through the provider's context, the agent's.
import { hash } from 'node:crypto';
import { answer, post } from './agent.mjs';
import { MAX_TURNS, STOP, scenarios } from './suite.mjs';
import { CONCURRENCY } from './workload.mjs';

async function agent(prompt, { getCache }) {
  const complete = (body) => getCache().wrap(hash('sha256', JSON.stringify(body)), () => post(body));
  return { output: await answer(JSON.parse(prompt).slice(1), complete) };
}

export default {
  prompts: ['The agent has its own prompts.'],
  providers: [agent],
  sharing: false,
  ...(CONCURRENCY && { evaluateOptions: { maxConcurrency: CONCURRENCY } }),
  defaultTest: { provider: { id: 'promptfoo:simulated-user', config: { maxTurns: MAX_TURNS } } },
  tests: scenarios.map(({ id, persona, goal, brief }) => ({
    description: id,
    vars: { instructions: `You are a customer. ${persona} ${brief} When you have finished or give up, say ${STOP}.` },
    assert: [{ type: 'llm-rubric', value: `This goal was met: ${goal}`, provider: 'openai:chat:gpt-4o-mini' }],
  })),
};
