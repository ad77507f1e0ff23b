import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ChangeFilter } from '../../../src/features/watch/changes.ts';
import { CLI, projectWith, sparring } from '../../support/cli.ts';
import { scenario, TOOLS } from '../../support/diagnosis.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';

const PATIENCE = { timeout: 60_000, interval: 20 };
const SETTINGS = {
  scenarios: 'scenarios',
  tools: './tools.mjs',
  concurrency: 1,
  system: { agent: './agent.mjs', simulated_user: { provider: 'rules', max_turns: 1 } },
};
const AGENT = `import { appendFileSync, readFileSync } from 'node:fs';
  import { refused } from './lib/rules.mjs';
  export default async ({ message, tools }) => {
    appendFileSync('heard.txt', message + '\\n');
    await tools.fare();
    if (message !== refused) await tools.book({ to: readFileSync('prompts/city.md', 'utf8') });
    return 'Done.';
  };`;
const FILES = {
  'sparring.yaml': SETTINGS,
  'tools.mjs': TOOLS.replace('note:', 'fare: { readOnly: true, call: () => 5 }, note:'),
  'agent.mjs': AGENT,
  'lib/rules.mjs': `export const refused = 'b';`,
  'prompts/city.md': 'OSL',
  'scenarios/all.json': ['a', 'b'].map((id) => scenario(id, { opening_utterance: id })),
};

function watch(root, ...args) {
  const child = spawn(process.execPath, [CLI, 'run', '--watch', ...args], {
    cwd: root,
    env: { ...process.env, NO_COLOR: '1' },
  });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  onTestFinished(async () => child.kill() && void (await closed));
  /** All that was printed since the last call, once it has this. */
  async function until(pattern = /Watching for changes/) {
    await vi.waitFor(() => expect(output).toMatch(pattern), PATIENCE);
    const seen = output;
    output = '';
    return seen;
  }
  const save = (files) => {
    writeFiles(root, files);
    return until();
  };
  return { child, closed, until, save };
}

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // Where nothing collects orphans, one that has ended is still listed.
    return !(existsSync('/proc') && / Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}

it('reruns for imports, prompts, tools, scenarios and the project file, and for nothing else', async () => {
  const root = projectWith(FILES);
  const { until, save, child, closed } = watch(root);
  expect(await until()).toContain('1 of 2 passed');

  // As editors save: by replacing the file.
  writeFiles(root, { 'lib/.rules.tmp': `export const refused = 'a';`, 'README.md': 'Unrelated.' });
  renameSync(join(root, 'lib/.rules.tmp'), join(root, 'lib/rules.mjs'));
  const flipped = await until();
  expect(flipped).toContain('Changed: lib/rules.mjs\n');
  expect(flipped).toMatch(/Flipped since the last run\n +now fails +a +Goal: book was never called\n +now passes +b/);
  expect(readFileSync(join(root, 'heard.txt'), 'utf8')).toBe('a\nb\nb\na\n');

  expect(await save({ 'prompts/city.md': 'BGO' })).toMatch(/now fails +b/);
  expect(await save({ 'tools.mjs': `${FILES['tools.mjs']}\n` })).toContain('Nothing flipped');
  expect(await save({ 'scenarios/more/c.json': scenario('c', { goal: { book: { to: 'BGO' } } }) })).toMatch(
    /new, passes +c/,
  );
  expect(await save({ 'sparring.yaml': { ...SETTINGS, replicates: 2 } })).toContain('2 of 6 passed');
  rmSync(join(root, 'scenarios/all.json'));
  expect(await until()).toMatch(/removed +a +was failed/);

  child.kill('SIGINT');
  expect((await closed)[0]).toBe(130);
  // Its cassettes, runs and log started none of their own.
  expect((await sparring(root, 'runs', 'list', '--json')).json.runs).toHaveLength(7);
});

it('survives files that are broken for a moment, also from the start', async () => {
  const root = projectWith({ ...FILES, 'sparring.yaml': 'scenarios: [' });
  const { until, save } = watch(root);
  expect(await until()).toContain('sparring.yaml');
  expect(await save({ 'sparring.yaml': SETTINGS })).toContain('1 of 2 passed');
  expect(await save({ 'lib/rules.mjs': `export { refused } from './later.mjs';` })).toContain('later.mjs');
  expect(await save({ 'lib/later.mjs': 'export const refused = ' })).not.toContain('passed');
  expect(await save({ 'lib/later.mjs': 'export const refused = 0;' })).toMatch(/now passes +b/);
});

it.each(['SIGTERM', 'SIGKILL'])(
  'cuts off a run that is out of date, and leaves no process after %s',
  async (signal) => {
    const hangs = (name) => `import { spawn } from 'node:child_process';
    export default () => {
      const { pid } = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 1e5)'], { stdio: 'ignore' });
      console.log('${name}', process.pid, pid, 'started');
      return new Promise(() => {});
    };`;
    const root = projectWith({ ...FILES, 'agent.mjs': hangs('first') });
    const { until, child, closed } = watch(root);
    const first = await until(/first .* started/);
    writeFiles(root, { 'agent.mjs': hangs('second') });
    const second = await until(/second .* started/);
    const pids = [first, second].flatMap((text) => /(\d+) (\d+) started/.exec(text).slice(1).map(Number));
    await vi.waitFor(() => expect(pids.map(isRunning)).toEqual([false, false, true, true]), PATIENCE);
    child.kill(signal);
    await closed;
    await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), PATIENCE);
  },
);

it('keeps one limit for all its runs', async () => {
  const root = projectWith(FILES);
  const { until, closed } = watch(root, '--max-calls', '3');
  await until();
  writeFiles(root, { 'prompts/city.md': 'BGO' });
  expect((await closed)[0]).toBe(3);
  expect(readFileSync(join(root, 'heard.txt'), 'utf8')).toBe('a\nb\nb\n');
});

it('goes on watching after a stop that only mentions a budget', async () => {
  const agent =
    "export default () => { throw Object.assign(new Error('Team budget: insufficient_quota'), { status: 429, code: 'insufficient_quota' }); };";
  const { until } = watch(projectWith({ ...FILES, 'agent.mjs': agent }), '--max-calls', '100');
  expect(await until(/Watching for changes|watching ends/)).toMatch(/no quota left.*Watching for changes/s);
});

it('refuses a folder with no project, and options that are about one run', async () => {
  expect(await sparring(folderWith(), 'run', '--watch')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('sparring init'),
  });
  expect((await sparring(projectWith(FILES), 'run', '--watch', '--save-baseline')).code).toBe(2);
});

it('gives up on an input that another process rewrites in every run, but still sees edits between runs', () => {
  const root = folderWith({ 'last_prompt.txt': '' });
  const path = join(root, 'last_prompt.txt');
  const filter = new ChangeFilter(() => {});
  filter.setInputs([path], { isComplete: true });
  const write = (text) => {
    writeFiles(root, { 'last_prompt.txt': text });
    return filter.read(path).map(({ isUrgent }) => (isUrgent ? 'now' : 'later'));
  };
  const reactions = [1, 2, 3, 4, 5].map((run) => {
    filter.startRun();
    const reaction = write(`run ${run}`);
    filter.endRun();
    return reaction.join();
  });
  expect(reactions).toEqual(['now', 'now', 'later', 'later', '']);
  expect([write('edited'), write('edited')]).toEqual([['now'], []]);
});

it('sees an edit that was made just before the run said that it reads the file', () => {
  const path = join(folderWith({ 'prompt.md': 'new' }), 'prompt.md');
  const filter = new ChangeFilter(() => {});
  filter.startRun();
  utimesSync(path, new Date(), new Date(Date.now() + 1000));
  filter.setInputs([path], { isComplete: true });
  expect(filter.read(path)).toMatchObject([{ path, isInput: true }]);
});
