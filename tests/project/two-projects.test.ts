import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { readCassette } from '../../src/cassette/file.ts';
import { folderWith } from '../support/folders.ts';
import { startServer } from '../support/stand-in.ts';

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

const SPARRING = pathToFileURL(resolve('dist/index.js'));

/** What `script` returns, in a process of its own that has loaded the projects in a/ and b/. */
async function withTwoProjects(files, script, env = {}) {
  const cwd = folderWith({
    ...files,
    'main.mjs': `import { loadProject, runSuite } from '${SPARRING}';
      const [a, b] = [await loadProject('a'), await loadProject('b')];
      const said = ({ events }) => events.find(({ type }) => type === 'agent')?.text;
      console.log(JSON.stringify(await (async () => { ${script} })()));`,
  });
  const { stdout } = await promisify(execFile)(process.execPath, ['main.mjs'], {
    cwd,
    env: { ...process.env, ...env },
  });
  return JSON.parse(stdout);
}

const modelProject = (name, model, env = '') => ({
  ...project(name, env),
  [`${name}/tools.mjs`]: 'export const book = { apply: () => true };',
  [`${name}/sparring.yaml`]: {
    tools: './tools.mjs',
    scenarios: 's.json',
    system: {
      model: { provider: 'openai_compatible', model: name, system_prompt: 'Help.', retries: 0, ...model },
      simulated_user: { provider: 'rules' },
    },
  },
});

const answer = (response) => response.end(JSON.stringify({ choices: [{ message: { content: 'Hello' } }] }));

test('projects in one process each have their own .env, and all own the files that shared code read once', async () => {
  const cwd = folderWith({
    ...project('a', 'WHO=a\nONLY_A=1\nREAL=file'),
    ...project('b', 'WHO=b\nREAL=file'),
    ...project('c', ''),
    'prompt.md': 'Hello',
    'shared.mjs': "import fs from 'node:fs'; export const prompt = fs.readFileSync('prompt.md');",
    'main.mjs': `import { loadProject, runSuite } from '${SPARRING}';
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

test("each project masks the secrets of both and the process's, and can restore its conversations", async () => {
  const agent = "export default () => 'alpha-12345678 beta-12345678 shared-12345678';";
  const files = {
    ...project('a', 'SHOP_TOKEN=alpha-12345678'),
    ...project('b', 'SHOP_TOKEN=beta-12345678'),
    'a/agent.mjs': agent,
    'b/agent.mjs': agent,
  };
  const script = `return (await Promise.all([runSuite(a), runSuite(b)])).map((run) =>
    ['storedConversation', 'publishable', 'conversation'].map((form) => said(run[form](run.results()[0]))));`;
  const whole = 'alpha-12345678 beta-12345678 shared-12345678';
  const forms = ['[secret] [secret] [secret]', '[secret] [secret] [secret]', whole];
  expect(await withTwoProjects(files, script, { CI_TOKEN: 'shared-12345678' })).toEqual([forms, forms]);
});

test("a key that a shared module keeps is in none of the other project's files, and changes none of its keys", async () => {
  const KEY = 'alpha-12345678';
  const files = {
    ...project('a', `SHOP_TOKEN=${KEY}`),
    ...project('b', ''),
    'client.mjs': `let kept; export const key = () => (kept ??= process.env.SHOP_TOKEN ?? '${KEY}');`,
    'a/sparring.yaml': {
      scenarios: 's.json',
      tools: './tools.mjs',
      system: { agent: '../b/agent.mjs', simulated_user: { provider: 'rules' } },
    },
    'a/tools.mjs': "import { key } from '../client.mjs'; key(); export const book = { apply: () => true };",
    'b/sparring.yaml': {
      scenarios: 's.json',
      tools: './tools.mjs',
      system: { agent: './agent.mjs', simulated_user: { provider: 'rules' } },
    },
    'b/tools.mjs': `import { key } from '../client.mjs';
      export const look = { readOnly: true, call: () => ({ url: 'https://shop.test/' + key() }) };
      export const book = { readOnly: true, call: () => true };`,
    'b/agent.mjs': `export default async ({ tools }) => {
      const { url } = await tools.look({});
      await tools.book({ url });
      return 'Booked at ' + url;
    };`,
  };
  const script = `const runs = [await runSuite(b), await runSuite(b, { cassettes: 'replay' })];
    return [b.root, runs.map((run) => [run.manifest.cassette_mode, run.results()[0].verdict.passed])];`;
  const [root, verdicts] = await withTwoProjects(files, script);
  expect(verdicts).toEqual([
    ['auto', true],
    ['replay', true],
  ]);
  const stored = globSync(['.sparring/**', 'cassettes/*'], { cwd: root, absolute: true, dot: true });
  expect(stored.length).toBeGreaterThan(2);
  for (const file of stored) expect(readFileSync(file, 'utf8'), file).not.toContain(KEY);

  const [alone] = await withTwoProjects({ ...files, 'a/.env': '' }, script);
  const keysIn = (folder) => readCassette(`${folder}/cassettes/s.cassette.jsonl`).map(({ key, code }) => [key, code]);
  expect(keysIn(root)).toHaveLength(2);
  expect(keysIn(root)).toEqual(keysIn(alone));
});

test('a project that is told to wait does not hold up the other, which has its own connections', async () => {
  const ports = [];
  const { origin } = await startServer((_, response) => {
    ports.push(response.socket.remotePort);
    if (ports.length === 1) response.writeHead(429, { 'retry-after': '240' }).end('{}');
    else answer(response);
  });
  const files = { ...modelProject('a', { base_url: origin }), ...modelProject('b', { base_url: origin }) };
  const script = `await runSuite(a, { signal: AbortSignal.timeout(2000) }).catch(() => {});
    const run = await runSuite(b, { signal: AbortSignal.timeout(20_000) });
    return said(run.conversation(run.results()[0]));`;
  expect(await withTwoProjects(files, script)).toBe('Hello');
  expect(new Set(ports).size).toBe(2);
});

test('each project reaches one server through its own proxy', async () => {
  const proxies = [
    await startServer((_, response) => answer(response)),
    await startServer((_, response) => answer(response)),
  ];
  const server = await startServer((_, response) => answer(response));
  // The usual spellings of this machine's address bypass a proxy.
  const base_url = server.origin.replace('127.0.0.1', '[::ffff:127.0.0.1]');
  const [a, b] = ['a', 'b'].map((name, index) =>
    modelProject(name, { base_url }, `http_proxy=${proxies[index].origin}\nno_proxy=none`),
  );
  const unset = { http_proxy: undefined, no_proxy: undefined };
  await withTwoProjects({ ...a, ...b }, 'await runSuite(a); await runSuite(b); return null;', unset);
  expect(proxies.map(({ requests }) => requests.length)).toEqual([1, 1]);
});

test("a file that a package reads in one project's conversation is not the other's data", async () => {
  const agent = (wait) => `import { read } from 'reader';
    export default async () => {
      globalThis.bothStarted ??= new Promise((done) => { globalThis.start = done; });
      ${wait}
      return 'Hello';
    };`;
  const files = {
    ...project('a', ''),
    ...project('b', ''),
    'node_modules/reader/package.json': { name: 'reader', version: '1.0.0', type: 'module' },
    'node_modules/reader/index.js': `import fs from 'node:fs';
      export const read = (file) => new Promise((done) => setTimeout(() => done(fs.readFileSync(file))));`,
    'a/agent.mjs': agent("await bothStarted; await read('notes.md'); finish();"),
    'b/agent.mjs': agent('await new Promise((done) => { globalThis.finish = done; start(); });'),
    'notes.md': 'Notes',
  };
  const script = `const runs = await Promise.all([runSuite(a), runSuite(b)]);
    return runs.map((run) => Object.keys(run.manifest.sources.agent.data ?? {}));`;
  expect(await withTwoProjects(files, script)).toEqual([['../notes.md'], []]);
});

describe('a module that both projects import', () => {
  const RUN_BOTH = `const answers = [];
    for (const project of [a, b, b, a]) {
      const answer = (run) => said(run.conversation(run.results()[0]));
      answers.push(await runSuite(project).then(answer, ({ message }) => message));
    }
    return answers;`;
  function runBoth(file, text, { envOfA = 'WHO=a', from = `../${file}` } = {}) {
    const agent = `import { who } from '${from}'; const atLoad = who(); export default () => atLoad + ' ' + who();`;
    const files = { ...project('a', envOfA), ...project('b', 'WHO=b'), [file]: text };
    return withTwoProjects({ ...files, 'a/agent.mjs': agent, 'b/agent.mjs': agent }, RUN_BOTH);
  }
  const AT_LOAD = 'const { WHO } = process.env; export const who = () => WHO;';

  test.each([
    ['client.mjs', AT_LOAD],
    ['client.ts', AT_LOAD],
    ['client.cjs', 'const { WHO } = process.env; exports.who = () => WHO;'],
    ['client.mjs', "import { env } from 'node:process'; await 0; const w = env.WHO; export const who = () => w;"],
    ['node_modules/sdk/index.mjs', AT_LOAD, { from: 'sdk/index.mjs' }],
  ])('is refused once it has kept the value of the other: %s (%#)', async (file, text, options) => {
    const refusal = expect.stringMatching(new RegExp(`${file}.*read WHO as it loaded`, 's'));
    expect(await runBoth(file, text, options)).toEqual(['a a', refusal, refusal, 'a a']);
  });

  test('is refused where the other had no value', async () => {
    expect((await runBoth('client.mjs', AT_LOAD, { envOfA: '' }))[1]).toContain('read WHO as it loaded');
  });

  test('is shared where the values agree', async () => {
    expect(await runBoth('client.mjs', AT_LOAD, { envOfA: 'WHO=b' })).toEqual(Array(4).fill('b b'));
  });

  test.each([
    'export const who = () => process.env.WHO;',
    'const { env } = process; export const who = () => env.WHO;',
  ])('is shared where it reads on each call (%#)', async (text) => {
    expect(await runBoth('client.mjs', text)).toEqual(['a a', 'b b', 'b b', 'a a']);
  });
});
