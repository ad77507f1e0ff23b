import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { draftsFrom } from '../../../src/features/init/drafts.ts';
import { initProject } from '../../../src/features/init/init.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { DEFAULT_PROMPTS } from '../../../src/user/prompts.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { startServer } from '../../support/stand-in.ts';

const PROMPT = 'You help customers track their orders, book a repair, and return parts.\r\n\r\n- Never give discounts.';
const read = (folder, path) => readFileSync(join(folder, path), 'utf8');

test('with no terminal and no flags it writes a project, and holds a conversation that passes', async () => {
  const folder = folderWith({ '.gitignore': 'dist\r\n.env' });
  const { code, stdout, stderr } = await sparring(folder, 'init');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Passed/)]);
  expect(stderr).toMatch(/can I get a table[\s\S]+book_table[\s\S]+Booked/);
  expect(read(folder, '.gitignore')).toBe('dist\r\n.env\r\n.sparring/\r\n');
  expect(read(folder, 'sparring.yaml')).toMatch(/^# yaml-language-server: \$schema=\.\/node_modules\/sparring\/dist/);
  expect(read(folder, 'scenarios/table-for-four.yaml').trimEnd().split('\n').length).toBeLessThanOrEqual(12);
  const [user] = (await loadProject(folder)).users;
  expect([user.config.prompts, user.prompts]).toEqual(['user-prompts.yaml', DEFAULT_PROMPTS]);
  await expect(initProject(folder)).rejects.toThrow(/sparring\.yaml here already/);
});

test('it overwrites nothing', async () => {
  const mine = { 'user-prompts.yaml': 'start: Hi.', 'sample-agent.mjs': '// mine', '.gitignore': '/.sparring\n' };
  const folder = folderWith(mine);
  const { written, kept } = await initProject(folder);
  expect([written.length, kept]).toEqual([2, ['user-prompts.yaml', 'sample-agent.mjs']]);
  for (const [path, text] of Object.entries(mine)) expect(read(folder, path)).toBe(text);
});

test("without a model, the drafts follow the prompt's tasks and tell agents apart", async () => {
  const { origin } = await startServer(({ message }, response) =>
    response.end(message.includes('repair') ? 'Which day suits for the repair?' : 'Sorry?'),
  );
  const folder = folderWith({ 'prompt.md': PROMPT });
  await initProject(folder, { http: origin, systemPromptFile: 'prompt.md' });
  const run = await runSuite(await loadProject(folder));
  expect(Object.fromEntries(run.results().map(({ scenario, verdict }) => [scenario, verdict.passed]))).toEqual({
    'track-my-orders': false,
    'book-a-repair': true,
    'return-parts': false,
  });
});

test.each([
  ['', ['help', 'problem', 'person']],
  ['Tasks:\n1. **Refunds**: up to 50.\n- Never swear\n- 予約の変更', ['refunds', '予約の変更', 'help']],
])('there are always three drafts: %j', (prompt, topics) => {
  expect(draftsFrom(prompt).map(({ topic }) => topic)).toEqual(topics);
});

async function serverWith(...models) {
  const { origin, requests } = await startServer((body, response) => {
    const draft = { persona: 'A cyclist: "late".', wish: `Wish ${requests.length}.`, opening: 'hi' };
    const reply = { choices: [{ message: { content: JSON.stringify(draft) } }] };
    response.end(JSON.stringify(body ? reply : { data: models.map((id) => ({ id })) }));
  });
  return `${origin}/v1`;
}

test("a server's only model drafts the scenarios, and with the prompt is the agent", async () => {
  const folder = folderWith({ 'prompt.md': PROMPT });
  const flags = ['--system-prompt', 'prompt.md', '--base-url', await serverWith('tiny'), '--project', 'evals'];
  expect((await sparring(folder, 'init', ...flags, '--no-run', '--json')).json.scenarios).toHaveLength(3);
  const { systems, users, suite } = await loadProject(join(folder, 'evals'));
  expect(systems[0].model).toMatchObject({ model: 'tiny', system_prompt_file: '../prompt.md' });
  expect(users[0].config.model).toBe('tiny');
  expect(suite.entries.map(({ scenario }) => scenario.goal).sort()).toEqual(['Wish 2.', 'Wish 3.', 'Wish 4.']);
});

test('of several models it offers the names, and writes nothing', async () => {
  const folder = folderWith();
  const { code, stderr } = await sparring(folder, 'init', '--base-url', await serverWith('a', 'embed-1', 'b'));
  expect([code, stderr.trim(), readdirSync(folder)]).toEqual([
    2,
    'Choose a model with --model. The server has: a, b.',
    [],
  ]);
});

test.each([
  [{ agent: 'none.ts' }, /no module "none\.ts"/],
  [{ http: 'localhost' }, /Must be an address/],
  [{ http: 'http://127.0.0.1:1', agent: 'a.ts' }, /one way/],
  [{ systemPromptFile: 'none.md' }, /no such file/],
])('refuses %j, and writes nothing', async (choices, message) => {
  const folder = folderWith();
  await expect(initProject(folder, choices)).rejects.toThrow(message);
  expect(readdirSync(folder)).toEqual([]);
});
