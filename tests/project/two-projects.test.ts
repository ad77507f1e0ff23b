import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folders.ts';

const AGENT = `import { execFileSync } from 'node:child_process';
  import { env } from 'node:process';
  import { prompt } from '../shared.mjs';
  const atLoad = process.env.WHO;
  export default async ({ options }) => {
    await new Promise((done) => setTimeout(done, 5));
    const inChild = execFileSync(process.execPath, ['-p', 'process.env.WHO'], { encoding: 'utf8' }).trim();
    return [options.who, atLoad, env.WHO, inChild, process.env.ONLY_A, { ...process.env }.REAL].map(String).join(' ');
  };`;

const project = (name, env) => ({
  [`${name}/sparring.yaml`]: {
    scenarios: 's.json',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the project file's own syntax.
    system: { agent: './agent.mjs', options: { who: '${WHO:-nobody}' }, simulated_user: { provider: 'rules' } },
  },
  [`${name}/s.json`]: { id: 's', persona: 'P', opening_utterance: 'hi', max_turns: 1, goal: { book: {} } },
  [`${name}/agent.mjs`]: AGENT,
  [`${name}/.env`]: env,
});

test('projects in one process each have their own .env, and all own the files that shared code read once', async () => {
  const cwd = folderWith({
    ...project('a', 'WHO=a\nONLY_A=1\nREAL=file'),
    ...project('b', 'WHO=b\nREAL=file'),
    ...project('c', ''),
    'prompt.md': 'Hello',
    'shared.mjs': "import fs from 'node:fs'; export const prompt = fs.readFileSync('prompt.md');",
    'main.mjs': `import { loadProject, runSuite } from '${pathToFileURL(resolve('dist/index.js'))}';
      const projects = [await loadProject('a'), ...(await Promise.all([loadProject('b'), loadProject('c')]))];
      const runs = await Promise.all(projects.map((project) => runSuite(project)));
      const said = (run) => run.conversation(run.results()[0]).events.find(({ type }) => type === 'agent').text;
      console.log(JSON.stringify(runs.map((run) => [said(run), Object.keys(run.manifest.sources.agent.data)])));`,
  });
  const { stdout } = await promisify(execFile)(process.execPath, ['main.mjs'], {
    cwd,
    env: { ...process.env, REAL: 'real' },
  });
  expect(JSON.parse(stdout)).toEqual([
    ['a a a a 1 real', ['../prompt.md']],
    ['b b b b undefined real', ['../prompt.md']],
    ['nobody undefined undefined undefined undefined real', ['../prompt.md']],
  ]);
});
