import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { CLI, projectWith, sparring } from '../support/cli.ts';
import { writeFiles } from '../support/folders.ts';
import { startServer, startStandIn } from '../support/stand-in.ts';

const [SCENARIOS, TURNS] = [24, 4];
const AGENT = `export default ({ message }) => 'Noted: ' + message + '. Anything else?';`;

function project(url, agent = AGENT) {
  const simulated_user = { provider: 'openai_compatible', base_url: url, model: 'm', max_turns: TURNS };
  const scenarios = Array.from({ length: SCENARIOS }, (_, n) => ({
    id: `s${n}`,
    persona: `P${n}`,
    goal: { book: {} },
  }));
  return projectWith({
    'sparring.yaml': { scenarios: 'all.json', system: { name: 'desk', agent: './agent.mjs', simulated_user } },
    'all.json': scenarios,
    'agent.mjs': agent,
  });
}

const exported = async (folder) => (await sparring(folder, 'runs', 'export')).stdout;
const runFolder = (folder) => join(folder, '.sparring/runs', readdirSync(join(folder, '.sparring/runs'))[0]);
const cassettes = (folder) =>
  readdirSync(join(folder, 'cassettes')).map((name) => [name, readFileSync(join(folder, 'cassettes', name), 'utf8')]);

async function undisturbed() {
  const folder = project((await startStandIn()).url);
  await sparring(folder, 'run');
  return { conversations: await exported(folder), cassettes: cassettes(folder) };
}

/** Passes calls on to the stand-in, but holds every call after the first `count` until it is opened again. */
async function gated(count) {
  const standIn = await startStandIn();
  const gate = { left: count, held: 0, answered: 0 };
  const { origin } = await startServer(async (body, response) => {
    if (gate.left-- <= 0) return void gate.held++;
    gate.answered++;
    response.end(
      await (await fetch(`${standIn.url}/chat/completions`, { method: 'POST', body: JSON.stringify(body) })).text(),
    );
  });
  return { url: origin, gate };
}

/** Starts a run, and sends it a signal once all of its conversations are waiting at the gate. */
async function stopMidway(folder, gate, signal) {
  const child = spawn(process.execPath, [CLI, 'run', '--concurrency', '4'], { cwd: folder, stdio: 'ignore' });
  await vi.waitUntil(() => gate.held === 4, { timeout: 60_000 });
  child.kill(signal);
  const [code] = await once(child, 'exit');
  gate.left = Infinity;
  return code;
}

test('when 30% of calls fail, every conversation is scored and the same as without faults', async () => {
  const server = await startStandIn('--fail-rate', '0.3');
  const folder = project(server.url);
  expect((await sparring(folder, 'run', '--json')).json).toMatchObject({ scored: SCENARIOS, unscored: 0 });
  expect(await exported(folder)).toBe((await undisturbed()).conversations);
  expect(Object.keys((await server.stats()).outcomes)).toHaveLength(6);
});

test.each([
  ['SIGKILL', 0, null],
  ['SIGKILL', 7, null],
  ['SIGKILL', 61, null],
  ['SIGINT', 30, 130],
])('after %s at call %i, resuming gives the same run and pays for no turn twice', async (signal, calls, code) => {
  const { url, gate } = await gated(calls);
  const folder = project(url);
  expect(await stopMidway(folder, gate, signal)).toBe(code);
  expect((await sparring(folder, 'show', '--json')).json.status).toBe('interrupted');
  for (const file of ['results', 'conversations', 'recordings']) {
    appendFileSync(join(runFolder(folder), `${file}.jsonl`), '{"scenario":"s1","torn');
  }
  expect((await sparring(folder, 'run', '--resume', '--json')).json).toMatchObject({
    status: 'complete',
    scored: SCENARIOS,
  });
  expect(gate.answered).toBe(SCENARIOS * TURNS);
  expect({ conversations: await exported(folder), cassettes: cassettes(folder) }).toEqual(await undisturbed());
});

test('resuming is refused across a changed agent, and while the run is still going', async () => {
  const { url, gate } = await gated(9);
  const folder = project(url, `import './words.mjs'; ${AGENT}`);
  writeFiles(folder, { 'words.mjs': '' });
  const child = spawn(process.execPath, [CLI, 'run'], { cwd: folder, stdio: 'ignore' });
  await vi.waitUntil(() => gate.held > 0, { timeout: 60_000 });
  const busy = await sparring(folder, 'run', '--resume');
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(busy).toMatchObject({ code: 2, stderr: expect.stringContaining('still going') });
  writeFiles(folder, { 'words.mjs': 'export const edited = true;' });
  expect(await sparring(folder, 'run', '--resume')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has changed since: agent'),
  });
});

test.skipIf(process.platform === 'win32')('when no more can be written, it says so and can be resumed', async () => {
  const folder = project((await startStandIn()).url);
  // A limit on file size fails a write halfway, as a full disk does.
  const limited = ['-c', 'ulimit -f 24; exec "$0" "$1" run --concurrency 4', process.execPath, CLI];
  const [error, stderr] = await new Promise((done) =>
    execFile('sh', limited, { cwd: folder }, (failure, _, text) => done([failure, text])),
  );
  expect(error.code).toBe(3);
  expect(stderr).toMatch(/could not be stored.*EFBIG.*--resume/s);
  expect((await sparring(folder, 'show', '--json')).json.scored).toBeGreaterThan(0);
  expect((await sparring(folder, 'run', '--resume')).code).toBe(0);
  expect({ conversations: await exported(folder), cassettes: cassettes(folder) }).toEqual(await undisturbed());
});

test('runs at once in one project each get their own result, and keep all of their recordings', async () => {
  const server = await startStandIn('--latency', '5');
  const folder = project(server.url, `export default ({ message }) => process.env.WORD + ': ' + message;`);
  const both = (...args) =>
    Promise.all(['a', 'b', 'c'].map((WORD) => sparring(folder, 'run', '--json', ...args, { WORD })));
  const runs = await both();
  expect(new Set(runs.map(({ json }) => json.run_id)).size).toBe(3);
  expect((await both('--replay')).map(({ json }) => json.scored)).toEqual([SCENARIOS, SCENARIOS, SCENARIOS]);
});

test('a rejected promise, a throwing timer and an interval that the agent leaves neither end nor hang the run', async () => {
  const agent = `export default ({ message }) => {
    Promise.reject(new Error('forgotten'));
    setTimeout(() => { throw new Error('late'); });
    setInterval(() => {}, 1000);
    return 'Noted: ' + message + '. Anything else?';
  };`;
  const { code, json, stderr } = await sparring(project((await startStandIn()).url, agent), 'run', '--json');
  expect([code, json.scored]).toEqual([0, SCENARIOS]);
  expect(stderr).toContain('left an error unhandled: forgotten');
});

test('spent quota stops the run at once, and it can be resumed', async () => {
  const standIn = await startStandIn();
  let isSpent = true;
  const { origin, requests } = await startServer(async (body, response) => {
    if (isSpent)
      return void response.writeHead(429).end('{"error":{"code":"insufficient_quota","message":"no credit"}}');
    response.end(
      await (await fetch(`${standIn.url}/chat/completions`, { method: 'POST', body: JSON.stringify(body) })).text(),
    );
  });
  const folder = project(origin);
  const { code, stdout } = await sparring(folder, 'run', '--concurrency', '2');
  expect([code, requests.length]).toEqual([3, 2]);
  expect(stdout).toMatch(/Incomplete: 24 of 24 conversations are unscored.*no credit.*--resume/s);
  isSpent = false;
  expect((await sparring(folder, 'run', '--resume')).code).toBe(0);
});

test('an agent that calls process.exit costs its own conversations, and the run is still reported', async () => {
  const folder = project((await startStandIn()).url, 'export default () => process.exit(0);');
  expect((await sparring(folder, 'run', '--json')).json.endings).toEqual({ agent_error: SCENARIOS });
});
