// The costs workload, with no script: the judge looks after each answer. The JavaScript library has no cache.
import scenario, { AgentRole } from '@langwatch/scenario';
import { expect, it } from 'vitest';
import { answer } from './agent.mjs';
import { MAX_TURNS, scenarios } from './suite.mjs';
import { CONCURRENCY } from './workload.mjs';

const agent = { role: AgentRole.AGENT, call: ({ messages }) => answer(messages) };

for (const { id, persona, goal, brief } of scenarios) {
  (CONCURRENCY ? it.concurrent : it)(id, async () => {
    const agents = [agent, scenario.userSimulatorAgent(), scenario.judgeAgent({ criteria: [goal] })];
    const result = await scenario.run({ name: id, description: `${persona} ${brief}`, agents, maxTurns: MAX_TURNS });
    expect(result.success).toBe(true);
  });
}
