import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { projectWith } from '../support/cli.ts';
import { blocksIn } from '../support/pages.ts';
import { runExample } from './examples.ts';
import { saying, TOOLS } from './support.ts';

const blocks = [...blocksIn('docs/guide/agents.md'), ...blocksIn('docs/reference/agents.md')];
// Those that need FastAPI or LangGraph are the projects in examples/, which tests/frameworks/examples.test.ts runs.
const examples = blocks.filter(({ language, text }) => language === 'yaml' && !/uvicorn|graph\.ts/.test(text));

test.each(examples.map(({ text }) => text))('the example works: %j', async (example) => {
  const { json: report, stderr } = await runExample(example, blocks);
  expect(report.completion, stderr).toMatchObject({ passed: 1, of: 1 });
});

test('the example of an adapter and middleware works', () => {
  const [{ content: code }] = blocksIn('docs/reference/library.md', 'Your own adapter and middleware');
  const cwd = projectWith({
    'extend.mjs': code,
    'tools.mjs': TOOLS,
    'scenarios.json': saying(['OSL'], { goal: { book: { to: 'OSL' } } }),
    'sparring.yaml': {
      scenarios: 'scenarios.json',
      tools: 'tools.mjs',
      system: { simulated_user: { provider: 'rules' } },
    },
  });
  expect(execFileSync(process.execPath, ['extend.mjs'], { cwd, encoding: 'utf8' })).toBe('1 passed\n');
});
