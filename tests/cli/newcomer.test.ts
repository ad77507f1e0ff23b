import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';

const files = {
  'sparring.yaml': 'scenarios: oslo.yaml\nsystem: { agent: agent.ts, simulated_user: { provider: rules } }',
  'oslo.yaml': '{ id: oslo, persona: A nurse., opening_utterance: OSL, goal: { book: { toCity: OSL } } }',
  'agent.ts': `import { wrapTools } from 'sparring/agent';
    const tools = wrapTools({ book: async (args: object) => args }, { readOnly: ['book'] });
    export default async ({ message }) => JSON.stringify(await tools.book({ toCity: message }));`,
};

test('a TypeScript agent imports sparring/agent, and the run is exported as other commands answer', async () => {
  const folder = folderWith(files);
  const { json: run } = await sparring(folder, 'run', '--json');
  expect(run.completion).toMatchObject({ passed: 1, of: 1 });

  const written = await sparring(folder, 'runs', 'export', '--out', 'new/run.jsonl', '--json');
  expect(written.json).toEqual({ run_id: run.run_id, out: 'new/run.jsonl' });
  const line = JSON.parse(readFileSync(join(folder, 'new/run.jsonl'), 'utf8'));
  expect((await sparring(folder, 'runs', 'export', '--json')).json.conversations).toEqual([line]);
});

test('a noise floor still holds when the project is checked out under another name', async () => {
  const [laptop, ci] = [folderWith(files), folderWith(files)];
  await sparring(laptop, 'noise');
  cpSync(join(laptop, 'noise'), join(ci, 'noise'), { recursive: true });
  await sparring(ci, 'run');
  await sparring(ci, 'run');
  expect((await sparring(ci, 'compare', '--json')).json.noise_floor).not.toBeNull();
});

test('a mistake in usage is one object under --json too', async () => {
  expect(await sparring(folderWith({}), 'run', '--bogus', '--json')).toMatchObject({
    code: 2,
    stderr: "error: unknown option '--bogus'\n",
    json: { error: expect.stringContaining('--bogus'), problems: [] },
  });
});

test("the rule-played user of init's first conversation speaks as a customer", async () => {
  const folder = folderWith({ 'agent.mjs': "export default () => 'Sorry?';" });
  expect((await sparring(folder, 'init', '--agent', 'agent.mjs')).stderr).toMatch(/2 user +I want to know what you/);
});

test.each([
  ['is missing', undefined],
  ['had another user', { 'sparring.yaml': files['sparring.yaml'].replace('rules', 'rules, max_turns: 3') }],
  [
    'had other scenarios',
    { 'oslo.yaml': files['oslo.yaml'].replace('id: oslo', 'id: other').replace('nurse', 'cook') },
  ],
])('where a baseline %s, the command that the check suggests makes it pass', async (_, earlier) => {
  const folder = folderWith({ ...files, ...earlier });
  if (earlier) await sparring(folder, 'run', '--save-baseline', 'baselines/main.json');
  writeFiles(folder, files);
  const check = () => sparring(folder, 'run', '--against', 'baselines/main.json');
  const { stdout, stderr } = await check();
  await sparring(folder, .../sparring (run --save-baseline.*)/.exec(stdout + stderr)[1].split(' '));
  expect((await check()).code).toBe(0);
});
