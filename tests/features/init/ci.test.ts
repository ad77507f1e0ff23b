import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { writeGithubWorkflow } from '../../../src/features/init/ci/github.ts';
import { CLI, projectWith, sparring } from '../../support/cli.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';

const PACKAGE = { devDependencies: { sparring: 'github:acme/sparring' } };
const rules = { provider: 'rules' };
const project = (system, more = {}) => ({ scenarios: 's/', system: { simulated_user: rules, ...system }, ...more });
const inProcess = project({ agent: 'agent.ts' });
const like = (pattern) => expect.stringMatching(pattern);

const REPOSITORIES = {
  npm: {
    'sparring.yaml': project(
      {
        agent: 'dist/agent.js',
        options: { tenant: `\${TENANT}`, tone: `\${TONE:-dry}` },
        simulated_user: { provider: 'anthropic', model: 'm' },
      },
      {
        judge: {
          provider: 'openai',
          model: 'm',
          base_url: 'https://gateway.example',
          api_key_env: 'GITHUB_MODELS_KEY',
        },
      },
    ),
    'package.json': { ...PACKAGE, dependencies: { '@ai-sdk/openai': '3' }, scripts: { build: 'tsc' } },
    'package-lock.json': {},
    '.nvmrc': 'v24\n',
    '.env': 'CRM_TOKEN=never-copied\r\nLOG_LEVEL=debug\r\n',
    'baselines/master.json': {},
  },
  pnpm: {
    "apps/Ida's desk/sparring.yaml": inProcess,
    "apps/Ida's desk/package.json": PACKAGE,
    'package.json': { packageManager: 'pnpm@10.4.0' },
    'pnpm-lock.yaml': '',
    'package-lock.json': {},
  },
  yarn: { 'sparring.yaml': inProcess, 'package.json': PACKAGE, 'yarn.lock': '# yarn lockfile v1' },
  berry: { 'sparring.yaml': inProcess, 'package.json': PACKAGE, 'yarn.lock': '__metadata:\n  version: 8' },
  bun: { 'sparring.yaml': inProcess, 'package.json': PACKAGE, 'bun.lock': '' },
  pip: {
    'sparring.yaml': project({
      start: { run: 'venv/bin/python -m uvicorn app:app', cwd: 'api' },
      http: 'http://127.0.0.1:8000/chat',
      model_proxy: { base_url: `\${MODEL_URL:-https://api.anthropic.com}` },
    }),
    'api/requirements.txt': 'anthropic',
    '.python-version': '3.12',
  },
  uv: {
    'sparring.yaml': project({ command: 'uv run bot/main.py' }),
    'bot/uv.lock': 'anthropic',
    'bot/pyproject.toml': 'google-adk',
  },
  poetry: { 'sparring.yaml': project({ command: 'make serve' }), 'poetry.lock': '', 'pyproject.toml': '' },
  local: {
    'sparring.yaml': project({
      http: 'http://localhost:8000/chat',
      simulated_user: { provider: 'openai_compatible', model: 'm', base_url: 'http://localhost:11434/v1' },
    }),
    'package.json': { devDependencies: { sparring: 'file:../sparring' } },
    '.gitignore': 'cassettes/\n',
  },
};

async function written(name) {
  const files = REPOSITORIES[name];
  const top = folderWith(files);
  execFileSync('git', ['init', '-q'], { cwd: top });
  const outcome = await writeGithubWorkflow(join(top, Object.keys(files)[0]));
  return { top, ...outcome, ...read(top, outcome.file) };
}

function read(top, file) {
  const text = readFileSync(join(top, file), 'utf8');
  const { steps } = parse(text).jobs.conversations;
  return {
    text,
    steps,
    check: steps.at(-2),
    commands: steps.slice(0, -2).flatMap(({ run }) => run?.split('\n') ?? []),
  };
}

test.skipIf(spawnSync('actionlint', ['-version']).error).each(Object.keys(REPOSITORIES))(
  'actionlint accepts the workflow for %s',
  async (name) => {
    const { top, file } = await written(name);
    const { status, stdout } = spawnSync('actionlint', [file], { cwd: top, encoding: 'utf8' });
    expect([status, stdout]).toEqual([0, '']);
  },
);

test.each([
  ['npm', ['npm ci', 'npm run build'], 'npx --no -- sparring'],
  ['pnpm', ['pnpm install --frozen-lockfile'], 'pnpm exec sparring'],
  ['yarn', ['yarn install --frozen-lockfile'], 'yarn run sparring'],
  ['berry', [like(/corepack/), 'yarn install --immutable'], 'yarn run sparring'],
  ['bun', ['bun install --frozen-lockfile'], 'bun run sparring'],
])('a project of %s is installed and run with it', async (name, install, runner) => {
  const { commands, check } = await written(name);
  expect([commands, check.run]).toEqual([install, like(`^${runner} run --against`)]);
});

test('it passes on the keys and variables that a run needs, by name alone', async () => {
  const { secrets, variables, check, text, toDo, steps } = await written('npm');
  expect(secrets).toEqual(['ANTHROPIC_API_KEY', 'CRM_TOKEN', 'SPARRING_GITHUB_MODELS_KEY', 'OPENAI_API_KEY']);
  expect([variables, check.env.GITHUB_MODELS_KEY]).toEqual([['TENANT'], `\${{ secrets.SPARRING_GITHUB_MODELS_KEY }}`]);
  expect(check.run).toContain('--against baselines/master.json "$CASSETTE_MODE"');
  expect(steps[1].with['node-version-file']).toBe('.nvmrc');
  expect([text.includes('never-copied'), toDo]).toEqual([false, [like(/LOG_LEVEL/), like(/^Commit/)]]);
});

test('a project in a subfolder is installed at the top, and run in its folder', async () => {
  const { file, steps, check } = await written('pnpm');
  expect(file).toBe('.github/workflows/sparring-apps-ida-s-desk.yml');
  expect([steps.at(-3)['working-directory'], check['working-directory']]).toEqual([undefined, "apps/Ida's desk"]);
  expect(steps.at(-1).with.path).toContain("apps/Ida's desk/.sparring/");
});

test('a started Python agent gets its packages, where its command looks for them', async () => {
  const pip = await written('pip');
  expect(pip.steps.slice(-4, -2)).toMatchObject([
    { with: { 'python-version-file': '.python-version' } },
    { 'working-directory': 'api', run: like(/venv venv\n.*\npip install -r requirements.txt/) },
  ]);
  expect([pip.secrets, pip.toDo[0]]).toEqual([['ANTHROPIC_API_KEY'], like(/^Add Sparring/)]);
  const uv = await written('uv');
  expect([uv.secrets, uv.commands]).toEqual([
    ['GOOGLE_API_KEY'],
    expect.arrayContaining(['pipx install uv', like(/^uv sync/)]),
  ]);
  expect((await written('poetry')).commands).toContain('poetry install --no-interaction');
});

test('it names what would keep the check from passing on a runner', async () => {
  const { check, toDo } = await written('local');
  expect(check.run).toContain('--replay');
  expect(toDo.slice(0, -1)).toEqual(
    [/outside the repository/, /model on localhost/, /Set system.start/, /--save-baseline/, /ignores cassettes/].map(
      (one) => like(one),
    ),
  );
});

test('a path that GitHub would evaluate is refused', async () => {
  const file = `\${{ secrets.A }}/sparring.yaml`;
  const top = folderWith({ '.git/HEAD': '', [file]: inProcess });
  await expect(writeGithubWorkflow(join(top, file))).rejects.toThrow(/would evaluate/);
});

test('in an existing project it writes only the workflow, and updates it until it is edited', async () => {
  const top = folderWith(REPOSITORIES.npm);
  const before = readdirSync(top);
  const status = async () => (await sparring(top, 'init', '--ci', 'github', '--json')).json.workflow.status;
  expect([await status(), await status()]).toEqual(['written', 'unchanged']);
  expect(readdirSync(top).sort()).toEqual([...before, '.github'].sort());
  writeFiles(top, { 'sparring.yaml': inProcess });
  expect(await status()).toBe('updated');
  appendFileSync(join(top, '.github/workflows/sparring.yml'), '# mine\n');
  expect([await status(), read(top, '.github/workflows/sparring.yml').text]).toEqual(['kept', like(/# mine\n$/)]);
});

test.skipIf(process.platform === 'win32')("a new project's check passes, and fails once the agent breaks", async () => {
  const top = projectWith({ 'package.json': PACKAGE });
  mkdirSync(join(top, 'node_modules/.bin'));
  writeFiles(top, { 'summary.md': '' });
  symlinkSync(CLI, join(top, 'node_modules/.bin/sparring'));
  expect((await sparring(top, 'init', '--ci', 'github')).stdout).toMatch(
    /^Passed[\s\S]+Wrote .github\/workflows\/sparring.yml/,
  );
  await sparring(top, 'run', '--save-baseline', 'baselines/main.json');
  const { run } = read(top, '.github/workflows/sparring.yml').check;
  const env = { ...process.env, GITHUB_STEP_SUMMARY: join(top, 'summary.md') };
  const check = () => spawnSync('bash', ['-e', '-c', run], { cwd: top, env }).status;
  expect(check()).toBe(0);
  writeFiles(top, { 'sample-agent.mjs': "export default () => 'No.';" });
  expect([check(), readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')]).toEqual([1, like(/regression/i)]);
});

test('the check reads the baseline that --save-baseline named itself', async () => {
  const top = folderWith({ 'package.json': PACKAGE });
  await sparring(top, 'init', '--no-run');
  const { baseline } = (await sparring(top, 'run', '--save-baseline', '--json')).json;
  const workflow = await writeGithubWorkflow(join(top, 'sparring.yaml'));
  expect([baseline, workflow.baseline]).toEqual(['baselines/agent.json', 'baselines/agent.json']);
  expect(workflow.toDo.join()).not.toContain('--save-baseline');
});
