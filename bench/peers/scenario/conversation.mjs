// JUDGE=1 judges once at the end; JUDGE=auto runs with no script, the library's default, judging as it goes.
// tokenThreshold keeps the judge from offering its trace-browsing tools, which the stand-in model would pick every time.
import scenario, { AgentRole } from '@langwatch/scenario';
import { agentReply, CRITERION, JUDGE, record, TURNS } from '../workload.mjs';

const agent = { role: AgentRole.AGENT, call: async ({ messages }) => agentReply(messages.at(-1).content) };

export async function converse({ id, persona }) {
  const script = [
    ...Array.from({ length: TURNS }, () => [scenario.user(), scenario.agent()]).flat(),
    JUDGE ? scenario.judge() : scenario.succeed(),
  ];
  try {
    const result = await scenario.run({
      name: id,
      description: persona,
      agents: [
        agent,
        scenario.userSimulatorAgent(),
        ...(JUDGE ? [scenario.judgeAgent({ criteria: [CRITERION], tokenThreshold: 1e9 })] : []),
      ],
      ...(process.env.JUDGE === 'auto' ? { maxTurns: TURNS } : { script }),
    });
    const user = result.messages.filter((m) => m.role === 'user').map((m) => m.content);
    record(id, result.success ? 'pass' : 'fail', user, result.success ? undefined : result.reasoning);
    return result;
  } catch (error) {
    record(id, 'error', [], String(error));
    throw error;
  }
}
