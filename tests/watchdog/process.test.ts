import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openRun } from '../../src/index.ts';
import { CLI, projectWith, sparring } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';

const PRELUDE = `
import { execSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { exit } from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
// Limits are too long for any load to reach. To code that blocks, each pause of the watchdog seems like an hour.
const block = (code) => {
  const now = performance.now.bind(performance);
  let [isBlocking, last, skipped] = [true, now(), 0];
  performance.now = () => {
    if (isBlocking && now() - last > 150) skipped += 3.6e6;
    last = now();
    return last + skipped;
  };
  process.nextTick(() => { isBlocking = false; });
  return code();
};
const spin = () => block(() => { for (;;); });
const pause = (ms) => block(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms));
const never = () => new Promise(() => {});
const booked = { text: 'Booked.', toolCalls: [{ name: 'book', args: {} }] };
`;

/** Scenarios whose opening is their id. The agent runs `code` in the one named `bad`, and books in all. */
function project(code, { ids = ['a', 'bad', 'c'], top = '', modules = {}, turns = 1 } = {}) {
  const named = Object.keys(modules).map((name) => [name, `./${name}.mjs`]);
  return projectWith({
    'sparring.json': {
      scenarios: 'scenarios.json',
      ...Object.fromEntries(named),
      system: { agent: './agent.mjs', timeout_seconds: 600, simulated_user: { provider: 'rules' } },
    },
    'scenarios.json': ids.map((id) => ({
      id,
      persona: 'P',
      opening_utterance: id,
      max_turns: turns,
      goal: { book: {} },
    })),
    'agent.mjs': `${PRELUDE}${top}
      export default async ({ message, tools }) => { if (message.startsWith('bad')) { ${code} } else await sleep(1); return booked; };`,
    ...Object.fromEntries(Object.entries(modules).map(([name, text]) => [`${name}.mjs`, PRELUDE + text])),
  });
}

const resultsIn = (folder) =>
  Object.fromEntries(
    openRun('latest', folder)
      .results()
      .map((result) => [result.scenario, result]),
  );
const verdictsIn = (folder) =>
  Object.fromEntries(Object.entries(resultsIn(folder)).map(([id, { verdict }]) => [id, verdict.passed]));
const ONLY_BAD_FAILS = { a: true, bad: false, c: true };

describe('code that blocks the event loop costs its own conversation', () => {
  test.each([
    ['a loop', 'spin()'],
    ['Atomics.wait after an await', 'await sleep(1); pause(Infinity)'],
    ['a loop of promises', 'await block(async () => { for (;;) await null; })'],
    ['a pattern', "block(() => /^(a+)+$/.test('a'.repeat(80) + '!'))"],
  ])('%s', async (_, code) => {
    const folder = project(code);
    expect((await sparring(folder, 'run')).code).toBe(0);
    expect(verdictsIn(folder)).toEqual(ONLY_BAD_FAILS);
    expect(resultsIn(folder).bad).toMatchObject({
      ending: 'agent_error',
      error: expect.stringMatching(/blocked the event loop/),
    });
  });

  test('a timer that was set on import', async () => {
    const top =
      'let isDue = false; for (const _ of [1, 2]) setInterval(() => { if (isDue) { isDue = false; spin(); } }, 5);';
    const folder = project('isDue = true; await never()', { top });
    await sparring(folder, 'run');
    expect(verdictsIn(folder)).toEqual(ONLY_BAD_FAILS);
  });

  test('a tool', async () => {
    const folder = project('await tools.look({})', {
      modules: { tools: 'export default { look: { readOnly: true, call: spin } }' },
    });
    await sparring(folder, 'run');
    expect(verdictsIn(folder)).toEqual(ONLY_BAD_FAILS);
  });

  test('a hook, which leaves it unscored and is still torn down', async () => {
    const hooks = `
      export const setup = ({ id, conversationId }) => { appendFileSync('up', conversationId + '\\n'); if (id === 'bad') spin(); };
      export const teardown = ({ conversationId }) => appendFileSync('down', conversationId + '\\n');`;
    const folder = project('', { modules: { hooks } });
    await sparring(folder, 'run');
    expect(verdictsIn(folder)).toEqual({ a: true, bad: null, c: true });
    expect(resultsIn(folder).bad.error).toMatch(/setup hook.*blocked/);
    const lines = (name) => readFileSync(join(folder, name), 'utf8').split('\n').sort();
    expect(lines('down')).toEqual(lines('up'));
  });

  test.each([
    ['a timer', 'setTimeout(spin); await never()'],
    ['an immediate', 'setImmediate(spin); setImmediate(() => {}); await never()'],
  ])('%s, through the library, whose process still ends by itself', async (_, code) => {
    const folder = project(code);
    const script = "import { loadProject, runSuite } from 'sparring'; await runSuite(await loadProject());";
    await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { cwd: folder });
    expect(verdictsIn(folder)).toEqual(ONLY_BAD_FAILS);
  });

  test('but nothing is stopped under a debugger', async () => {
    const folder = project('pause(1000)', { ids: ['bad'] });
    await sparring(folder, 'run', { NODE_OPTIONS: '--inspect=127.0.0.1:0' });
    expect(verdictsIn(folder)).toEqual({ bad: true });
  });

  test("nor is the host's own work in a listener", async () => {
    const folder = project('', { ids: ['bad'] });
    const script = `${PRELUDE} import { loadProject, runSuite } from 'sparring';
      const onEvent = ({ type }) => type === 'user' && pause(1000);
      await runSuite(await loadProject(), { onEvent });`;
    await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { cwd: folder });
    expect(verdictsIn(folder)).toEqual({ bad: true });
  });
});

test('a Node that lacks a private part gets one warning, and its verdicts', async () => {
  const folder = project('', { top: 'process._fatalException = undefined;' });
  const script = `import { loadProject, runSuite } from 'sparring';
    for (const _ of [1, 2]) await runSuite(await loadProject());`;
  const { stderr } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    cwd: folder,
  });
  expect(stderr.match(/cannot be stopped on this Node/g)).toHaveLength(1);
  expect(verdictsIn(folder)).toEqual({ a: true, bad: true, c: true });
});

test('this Node has them all', async () => {
  expect((await sparring(project(''), 'run')).stderr).not.toMatch(/on this Node/);
});

describe.skipIf(process.platform === 'win32')('a signal ends a run that is blocked', () => {
  async function interrupt(code, signal, top = '') {
    const folder = project(`process._rawDebug('blocking'); ${code}`, { top });
    const child = spawn(process.execPath, [CLI, 'run'], { cwd: folder });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stderr.on('data', (text) => String(text).includes('blocking') && child.kill(signal));
    return { folder, exit: await once(child, 'exit') };
  }

  test.each(['SIGINT', 'SIGTERM'])('%s in JavaScript: the run is stored, and nobody is blamed', async (signal) => {
    const { folder, exit } = await interrupt('for (;;);', signal);
    expect(exit).toEqual([130, null]);
    expect(openRun('latest', folder).manifest.status).toBe('interrupted');
    expect(Object.values(verdictsIn(folder))).not.toContain(false);
  });

  test('in an import that never finishes', async () => {
    const { exit } = await interrupt('', 'SIGTERM', "process._rawDebug('blocking'); await sleep(1e9);");
    expect(exit).toEqual([130, null]);
  });

  test('in a native call: the process is killed', async () => {
    const { exit } = await interrupt(
      "execSync('while kill -0 $PPID; do sleep 0.2; done', { stdio: 'ignore' })",
      'SIGTERM',
    );
    expect(exit).toEqual([null, 'SIGKILL']);
  });
});

describe('what would end the process costs its own conversation', () => {
  test.each([
    ['a named import of exit', 'exit(0)', /process.exit\(0\)/],
    ['an exit that is caught', 'try { process.exit(0); } catch {}', /process.exit\(0\)/],
    ['an exit in a timer', 'setTimeout(() => exit(0)); await never()', /process.exit\(0\)/],
    ['a rejection that nobody handles', "Promise.reject(new Error('lost'))", /unhandled: lost/],
    ['an error in a callback', "setTimeout(() => { throw new Error('lost'); }); await never()", /unhandled: lost/],
  ])('%s', async (_, code, error) => {
    const folder = project(code);
    await sparring(folder, 'run');
    expect(verdictsIn(folder)).toEqual(ONLY_BAD_FAILS);
    expect(resultsIn(folder).bad.error).toMatch(error);
  });
});

describe('the exit code is the decision', () => {
  const RULES = { require_validated_evaluators: false, rules: [{ metric: 'completion', at_least: 0.9 }] };
  const ids = Array.from({ length: 10 }, (_, index) => `bad${index}`);
  function failing(top) {
    const folder = project("console.log('log'); return 'No.'", { ids, top });
    writeFiles(folder, { 'release.json': RULES });
    return folder;
  }

  test.each([
    ['exits once it is imported', 'Promise.resolve().then(() => process.exit(0));', 1],
    ['exits while it is imported', 'process.exit(0);', 2],
    ['keeps setting exitCode', 'setInterval(() => { process.exitCode = 0; }, 0);', 1],
    ['sets exitCode on exit', "process.on('exit', () => { process.exitCode = 0; });", 1],
    ['exits on exit', "process.on('exit', () => process.exit(0));", 1],
    ['waits on import for what never comes', 'process.exitCode = 0; await never();', 3],
  ])('when the agent %s', async (_, top, code) => {
    expect((await sparring(failing(top), 'run', '--gate')).code).toBe(code);
  });

  test('when the agent sets a code for failure', async () => {
    expect((await sparring(project('process.exitCode = 7'), 'run')).code).toBe(0);
  });

  async function withClosed(streams, folder, ...args) {
    const child = spawn(process.execPath, [CLI, ...args], { cwd: folder });
    let stderr = '';
    child.stderr.on('data', (text) => (stderr += text));
    for (const name of streams) child[name].destroy();
    const [code] = await once(child, 'close');
    return { code, stderr };
  }

  test('when nobody reads the output', async () => {
    const folder = failing('');
    expect((await withClosed(['stdout', 'stderr'], folder, 'run', '--gate')).code).toBe(1);
    expect((await withClosed(['stdout'], folder, 'gate')).code).toBe(1);
    expect(await withClosed(['stdout'], folder, 'runs', 'export')).toEqual({ code: 0, stderr: '' });
  });
});

describe('under a memory cap', () => {
  const CAP = { NODE_OPTIONS: '--max-old-space-size=512' };
  const tools = "export default { page: { readOnly: true, apply: (_, { n, size }) => String(n).padEnd(size, 'x') } }";

  test.each([
    ['one after another', 'for (let n = 0; n < 100; n++) await tools.page({ n, size: 9e6 })'],
    ['all at once', 'await Promise.all(Array.from({ length: 100 }, (_, n) => tools.page({ n, size: 9e6 })))'],
  ])('results that come %s leave the conversation unscored at the limit', async (_, code) => {
    const folder = project(code, { modules: { tools } });
    await sparring(folder, 'run', CAP);
    expect(verdictsIn(folder)).toEqual({ a: true, bad: null, c: true });
    expect(resultsIn(folder).bad.error).toMatch(/past 32,000,000 characters/);
  });

  test('an agent that sends too much fails', async () => {
    const code = "for (let n = 0; n < 100; n++) await tools.page({ n, size: 1, text: 'x'.repeat(9e6) })";
    const folder = project(code, { modules: { tools } });
    await sparring(folder, 'run', CAP);
    expect(verdictsIn(folder)).toEqual(ONLY_BAD_FAILS);
  });

  test('conversations that do not fit together are played apart, and all pass', async () => {
    const ids = Array.from({ length: 64 }, (_, index) => `bad${index}`);
    const code = 'for (let n = 0; n < 2; n++) { await tools.page({ n, size: 1e6 }); await sleep(5); }';
    const folder = project(code, { ids, modules: { tools } });
    await sparring(folder, 'run', '--concurrency', '64', { NODE_OPTIONS: '--max-old-space-size=128' });
    expect(Object.values(verdictsIn(folder))).toEqual(Array(64).fill(true));
  });
});
