// Drafting from a large imported run, and setting a simulated run beside it.
import { folderWith, seconds, timeCli } from '../harness.mjs';

const CONVERSATIONS = 50_000;

function conversation(index) {
  const messages = Array.from({ length: 2 + (index % 12) }, (_, turn) => [
    { role: 'user', content: `about order ${index}-${turn}, you can reach me at buyer${index}@shop.test` },
    { role: 'assistant', content: index % 9 === 0 ? 'Which item do you mean?' : `Step ${turn} is done.` },
  ]).flat();
  return JSON.stringify({ id: `c${index}`, messages });
}

export default async function realTraffic() {
  const folder = folderWith({
    'sparring.yaml': { scenarios: 'one.json', system: { agent: './agent.mjs', simulated_user: { provider: 'rules' } } },
    'one.json': { id: 'one', persona: 'A buyer.', goal: { cancel_order: {} } },
    'agent.mjs': "export default () => 'Which order?';",
    'log.jsonl': Array.from({ length: CONVERSATIONS }, (_, n) => conversation(n)).join('\n'),
  });
  const logs = JSON.parse((await timeCli(folder, ['runs', 'import', 'log.jsonl', '--json'])).stdout).run_id;
  await timeCli(folder, ['run']);
  const jobs = [
    ['Draft 100 scenarios from 50,000 conversations', ['scenarios', 'derive', logs, '--sample', '100'], 2],
    ['A run beside 50,000 real conversations', ['simulated-users', 'latest', '--real', logs], 5],
  ];
  const rows = [];
  for (const [workload, args, limit] of jobs) {
    const taken = await timeCli(folder, args);
    const measured = `${seconds(taken.seconds)}, ${Math.round(taken.mebibytes)} MiB`;
    rows.push({
      workload,
      measured,
      target: `${limit} s, 250 MiB`,
      met: taken.seconds <= limit && taken.mebibytes <= 250,
    });
  }
  return rows;
}
