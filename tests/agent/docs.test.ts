import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { projectWith, sparring } from '../support/cli.ts';
import { blocksIn } from '../support/pages.ts';
import { startServer } from '../support/stand-in.ts';
import { saying, serveExamples, TOOLS } from './support.ts';

const blocks = [...blocksIn('docs/guide/agents.md'), ...blocksIn('docs/reference/agents.md')];
const modules = Object.fromEntries(blocks.filter(({ file }) => file).map(({ file, content }) => [file, content]));
// Those that need FastAPI or LangGraph are the projects in examples/, which tests/frameworks/examples.test.ts runs.
const examples = blocks.filter(({ language, text }) => language === 'yaml' && !/uvicorn|graph\.ts/.test(text));

test.each(examples.map(({ text }) => text))('the example works: %j', async (example) => {
  const { origin } = await startServer(serveExamples);
  const { system, ...settings } = parse(example.replace(/http:\/\/localhost:\d+/, origin));
  const isBlind = system.http && !system.http.mcp && !system.http.tool_calls;
  const goal = isBlind ? { checker: { name: 'must_state', details: 'Booked' } } : { book: { to: 'OSL' } };
  const folder = projectWith({
    ...modules,
    'tools.mjs': TOOLS,
    'scenarios.json': saying(['OSL'], { goal, context: { customer: 'c1' } }),
    'sparring.yaml': {
      ...settings,
      scenarios: 'scenarios.json',
      tools: 'tools.mjs',
      system: { ...system, simulated_user: { provider: 'rules' } },
    },
  });
  const { json: report, stderr } = await sparring(folder, 'run', '--json', { DESK_TOKEN: 'token-for-tests' });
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
