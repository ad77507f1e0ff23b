// openevals has no runner: the loop, the pool and the try/catch are ours. CACHE=dir uses LangChain's file cache.
import { createLLMAsJudge, createLLMSimulatedUser, runMultiturnSimulation } from 'openevals';
import { agentReply, CONCURRENCY, CRITERION, JUDGE, pool, record, scenarios, TURNS } from '../workload.mjs';

let source = { model: 'openai:gpt-4o-mini' };
if (process.env.CACHE) {
  const { ChatOpenAI } = await import('@langchain/openai');
  const { LocalFileCache } = await import('@langchain/classic/cache/file_system');
  source = { client: new ChatOpenAI({ model: 'gpt-4o-mini', cache: await LocalFileCache.create(process.env.CACHE) }) };
}
const trajectoryEvaluators = [
  ({ outputs }) => ({ key: 'turns', score: outputs.filter((m) => m.role === 'assistant').length === TURNS }),
];
if (JUDGE)
  trajectoryEvaluators.push(
    createLLMAsJudge({ model: 'openai:gpt-4o-mini', prompt: `${CRITERION}\n{outputs}`, feedbackKey: 'judge' }),
  );

await pool(scenarios, CONCURRENCY ?? 1, async ({ id, persona }) => {
  try {
    const { trajectory, evaluatorResults } = await runMultiturnSimulation({
      app: async ({ inputs }) => ({ role: 'assistant', content: agentReply(inputs.content) }),
      user: createLLMSimulatedUser({ system: persona, ...source }),
      maxTurns: TURNS,
      trajectoryEvaluators,
    });
    // By position: the roles in the returned trajectory are unreliable (see probes.mjs).
    const user = trajectory.filter((_, i) => i % 2 === 0).map((m) => m.content);
    const missing = evaluatorResults.length < trajectoryEvaluators.length ? 'evaluator result missing' : undefined;
    record(id, evaluatorResults.every((r) => r.score) ? 'pass' : 'fail', user, missing);
  } catch (error) {
    record(id, 'error', [], String(error));
    process.exitCode = 1;
  }
});
