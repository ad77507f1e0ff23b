import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { replay, retailProject } from '../examples/tau2-support.ts';
import { sparring } from '../support/cli.ts';
import { startModel } from '../support/stand-in.ts';
import { publicData } from './support.ts';

test("40 recorded conversations get upstream's database verdict, and the same calls are refused", async () => {
  const results = publicData('tau2-results-retail/gpt-4.1_retail.json');
  const run = await replay(publicData('tau2-domains'), results);
  const { simulations } = JSON.parse(readFileSync(results, 'utf8'));

  const upstream = simulations.map(({ reward_info, messages }) => ({
    passed: reward_info.db_check.db_match,
    refused: messages.filter(({ role }) => role === 'tool').map(({ error }) => error),
  }));
  const ours = run.results().map((result) => ({
    passed: result.verdict.passed,
    refused: run.conversation(result).events.flatMap((event) => (event.type === 'tool' ? ['error' in event] : [])),
  }));
  expect(ours).toEqual(upstream);
  expect(ours.filter(({ passed }) => passed)).toHaveLength(34);
  // All 40 records together are smaller than one database.
  expect(statSync(join(run.folder, 'conversations.jsonl')).size).toBeLessThan(2_000_000);
});

test("every task loads, and is passed by the task's own actions", async () => {
  const env = { TAU2_DATA: publicData('tau2-domains') };
  const { json } = await sparring(retailProject(), 'run', '--system', 'reference', '--user', 'offline', '--json', env);
  expect(json.completion).toMatchObject({ passed: 74, of: 74 });
});

test('the model agent is given the policy and the 16 tools', async () => {
  const data = publicData('tau2-domains');
  const model = await startModel(() => 'Hello.');
  const { code } = await sparring(retailProject(), 'run', '--scenario', '*10', '--user', 'offline', {
    TAU2_DATA: data,
    MODEL_URL: model.url,
  });
  const { messages, tools } = model.requests.find(({ body }) => body.tools).body;
  expect([code, tools.length]).toEqual([0, 16]);
  expect(messages[0].content.trim()).toBe(readFileSync(join(data, 'retail/policy.md'), 'utf8').trim());
});
