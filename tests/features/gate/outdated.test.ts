import { expect, test, vi } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { desk, scenarios, sound } from '../baseline/support.ts';

const RULES = [{ metric: 'completion', at_least: 0.1 }];
const SYSTEM = { name: 'desk', agent: './agent.mjs', simulated_user: { provider: 'rules' } };

const agentThat = (code) => `import fs from 'node:fs';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
const here = (name) => fileURLToPath(new URL(name, import.meta.url));
export default async () => { ${code}; return { text: 'Done.', toolCalls: [{ name: 'book', args: {} }] }; };`;

test.each([
  ['the model', { AGENT_MODEL: 'other' }, ['outdated_run']],
  ['a setting that had its default', { AGENT_TONE: 'curt' }, ['outdated_run']],
  ['a key', { AGENT_API_KEY: 'another-key-0123456789' }, []],
])('a variable that changes %s', async (_, changed, reasons) => {
  const variable = (text) => `$\{${text}}`;
  const options = {
    model: variable('AGENT_MODEL'),
    tone: variable('AGENT_TONE:-warm'),
    key: variable('AGENT_API_KEY'),
  };
  vi.stubEnv('AGENT_MODEL', 'first');
  vi.stubEnv('AGENT_API_KEY', 'the-first-key-0123456789');
  try {
    const { run, gate } = desk(scenarios(8), { system: { ...SYSTEM, options } });
    const stored = await run();
    for (const [name, value] of Object.entries(changed)) vi.stubEnv(name, value);
    expect((await gate(stored, RULES)).reasons).toEqual(reasons);
  } finally {
    vi.unstubAllEnvs();
  }
});

test.each([
  ["fs.existsSync(here('override.md'))", 'override.md', ['outdated_run']],
  ["await fs.promises.access(here('override.md')).catch(() => {})", 'override.md', ['outdated_run']],
  ["fs.readFileSync(here('secrets.md'))", 'secrets.md', ['outdated_run']],
  ["fs.readFileSync(here('secrets.json'))", 'secrets.json', []],
  [
    "fs.existsSync(here('db')) || execFileSync(process.execPath, ['-e', 'fs.mkdirSync(process.argv[1])', here('db')])",
    'db/rows',
    [],
  ],
])('after %s, writing %s', async (code, file, reasons) => {
  const { root, run, gate } = desk(scenarios(8));
  writeFiles(root, { 'agent.mjs': agentThat(code), 'secrets.md': 'Keep them.', 'secrets.json': '1' });
  const stored = await run();
  expect((await gate(stored, RULES)).reasons).toEqual([]);
  writeFiles(root, { [file]: '2' });
  expect((await gate(stored, RULES)).reasons).toEqual(reasons);
});

test('fixtures that differ name the file', async () => {
  const { root, save, against } = desk(scenarios(2), { tools: './tools.mjs' });
  const tools = `import fs from 'node:fs';
export default { book: { apply: () => fs.readdirSync(new URL('fares', import.meta.url)) } };`;
  writeFiles(root, { 'tools.mjs': tools, 'fares/a.json': '1' });
  const agent = (input) => input.tools.book({}).then(() => sound()(input));
  await save(agent);
  writeFiles(root, { 'fares/README.md': '' });
  expect((await against(agent)).check.sentence).toContain('differ; changed: fares)');
});
