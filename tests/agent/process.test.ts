import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { agentIdentity } from '../../src/project/sources.ts';
import { runSuite } from '../../src/run/execute.ts';
import { CLI, sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { freePort, startServer } from '../support/stand-in.ts';
import { json, play, projectOf, saying } from './support.ts';

const onEachLine = (body) => `import { createInterface } from 'node:readline';
  for await (const line of createInterface({ input: process.stdin })) {
    const { conversation_id, message } = JSON.parse(line);
    const say = (fields) => console.log(JSON.stringify({ conversation_id, ...fields }));
    ${body}
  }`;
const server = (body) => `import { createServer } from 'node:http';
  import { json } from 'node:stream/consumers';
  createServer(async (request, response) => {
    const { message, conversation_id } = request.method === 'POST' ? await json(request) : {};
    ${body}
    response.end('Hello.');
  }).listen(process.argv[2], '127.0.0.1');`;

const SCENARIOS = ['a', 'b', 'odd', 'c'].map((id) => saying(['hello', id], { id }));
const endings = (run) => Object.fromEntries(run.results().map(({ scenario, ending }) => [scenario, ending]));
const ONLY_ODD = { a: 'turn_limit', b: 'turn_limit', c: 'turn_limit', odd: 'agent_error' };
const errorOf = (run) => run.results().find(({ scenario }) => scenario === 'odd').error;

function playCommand(body, scenarios, system = {}) {
  return play({ command: 'node agent.mjs', ...system }, scenarios, { files: { 'agent.mjs': onEachLine(body) } });
}

async function playServer(body, scenarios, system = {}) {
  const port = await freePort();
  const started = { start: `node app.mjs ${port}`, http: `http://127.0.0.1:${port}`, ...system };
  return play(started, scenarios, { files: { 'app.mjs': server(body) } });
}

function cliProject(system, files = {}) {
  const project = {
    scenarios: 'scenarios.json',
    checks: 'checks.mjs',
    system: { simulated_user: { provider: 'rules' }, ...system },
  };
  return folderWith({
    'sparring.yaml': project,
    'scenarios.json': SCENARIOS,
    'checks.mjs': 'export const never = () => false;',
    ...files,
  });
}

describe('command', () => {
  test('logs are passed over, and calls, usage and the end are read', async () => {
    const { record, calls, result } =
      await playCommand(`console.log('thinking', line); console.log(line); say({ level: 'info', text: 'log' });
      say({ text: 'Bye ✓', tool_calls: [{ name: 'book', args: { to: 'OSL' }, result: 1 }], usage: { input_tokens: 7, output_tokens: 1 }, end: true });`);
    expect([record.ending, record.events.at(-1).text, calls.length]).toEqual(['agent_ended', 'Bye ✓', 1]);
    expect(result.usage.agent.input_tokens).toBe(7);
  });

  test('an answer may have a level of its own, and one that reads as a log is not held against the agent', async () => {
    const gold = await playCommand(`say({ text: 'Hello.', level: 'gold', end: true });`);
    expect(gold.record.ending).toBe('agent_ended');
    const { record } = await playCommand(`say({ text: 'Hello.', severity: message });`, saying(['high', 'critical']), {
      timeout_seconds: 1,
    });
    expect([record.ending, record.error]).toEqual(['infrastructure_error', expect.stringContaining('taken for a log')]);
  });

  test.each([
    { level: 'SEVERE', text: 'cache miss' },
    { level: 'INFO+2', text: 'cache miss' },
    { severity: 'ALERT', answer: 'draft' },
    { level: { name: 'INFO', no: 20 }, text: 'cache miss' },
    { level: 35, msg: 'asked', text: 'hello' },
    { level: 'audit', error: 'cache miss' },
    { level: 'gold', severity: 'info', text: 'hello' },
  ])('%j is a log', async (log) => {
    const { answers } = await playCommand(`say(${JSON.stringify(log)}); say({ text: 'Hello.', end: true });`);
    expect(answers).toEqual(['Hello.']);
  });

  test('a crash fails only the conversation that causes it, with the last output', async () => {
    const { run } = await playCommand(
      `if (message === 'odd') throw new Error('No fare table.'); say({ text: 'Hello.' });`,
      SCENARIOS,
    );
    expect(endings(run)).toEqual(ONLY_ODD);
    expect(errorOf(run)).toMatch(/exited with code 1.*No fare table/s);
  });

  test('a hang fails only the conversation that causes it', async () => {
    const body = `if (message === 'odd') { console.error('looping'); for (;;); } say({ text: 'Hello.' });`;
    const { run } = await playCommand(body, SCENARIOS, { timeout_seconds: 1 });
    expect(endings(run)).toEqual(ONLY_ODD);
    expect(errorOf(run)).toMatch(/within 1 s.*looping/s);
  });

  test('a key in env is not stored', async () => {
    const files = { 'agent.mjs': onEachLine('say({ text: process.env.GATEWAY_KEY });') };
    const command = { run: 'node agent.mjs', env: { GATEWAY_KEY: 'gw-77aa88bb99ccZZ' } };
    const { run } = await play({ command }, undefined, { files });
    expect(readFileSync(join(run.folder, 'conversations.jsonl'), 'utf8')).not.toContain('77aa88');
  });

  test('a second answer to one turn stops the run', async () => {
    const body = "say({ tool_calls: [{ name: 'book' }] }); setTimeout(() => say({ text: 'Two.' }), 5);";
    await expect(playCommand(body, saying(['one', 'two', 'three']))).rejects.toThrow(/twice.*Two/);
  });

  test("Python's NaN is read as null, and its kwargs as the arguments", async () => {
    const call = `{"name": "book", "kwargs": {"to": "NaN \\\\" NaN"}, "result": {"fee": NaN, "cap": -Infinity}}`;
    const body = `console.log('{"conversation_id": "' + conversation_id + '", "text": "Hi.", "tool_calls": [${call}]}');`;
    const { calls } = await playCommand(body, saying(['one']));
    expect(calls).toMatchObject([{ args: { to: 'NaN " NaN' }, result: { fee: null, cap: null } }]);
  });

  const AS_PYTHON = `console.log("{'conversation_id': '" + conversation_id + "', 'text': 'Hi.', 'end': False}");`;
  const INDENTED = "console.log(JSON.stringify({ conversation_id, text: 'Hi.' }, null, 2));";

  test.each([
    [AS_PYTHON, /json\.dumps/],
    [INDENTED, /several lines/],
    ["say({ text: 'Hi.', actions: [{ name: 'book', args: {}, result: 1 }] });", /"actions".*"tool_calls"/],
  ])('%s stops the run with the cause', async (body, cause) => {
    await expect(playCommand(body, saying(['one']))).rejects.toThrow(cause);
  });

  test('an answer may be logged in either way before it is printed', async () => {
    const { record } = await playCommand(`${AS_PYTHON} ${INDENTED} say({ text: 'Hi.' });`, saying(['one']));
    expect(record.events.at(-1).text).toBe('Hi.');
  });

  test.each([
    ["say({ error: 'KeyError: fare' });", 'agent_error', /KeyError/],
    ["say({ error: 'Error code: 401 - Incorrect API key provided' });", 'infrastructure_error', /API key/],
    ['process.exit(1);', 'infrastructure_error', /exited with code 1/],
  ])('%s ends in %s', async (body, ending, error) => {
    const { record } = await playCommand(body, saying(['one', 'two', 'three']));
    expect(record).toMatchObject({ ending, error: expect.stringMatching(error) });
  });
});

describe('start', () => {
  test('a server that dies takes no other conversation with it', async () => {
    const body = `if (message === 'odd') throw new Error('No fare table.'); await new Promise((done) => setTimeout(done, 50));`;
    const { run, warnings } = await playServer(body, SCENARIOS);
    expect(endings(run)).toEqual(ONLY_ODD);
    expect(warnings).toEqual([expect.stringMatching(/No fare table.*one at a time/s)]);
  });

  test("an error comes with the server's log", async () => {
    const { record } = await playServer(`console.error('KeyError: fare'); response.statusCode = 500;`);
    expect(record).toMatchObject({ ending: 'agent_error', error: expect.stringMatching(/HTTP 500.*KeyError: fare/s) });
  });

  test('another server on its port is never tested in its place', async () => {
    const { origin, requests } = await startServer((_, response) => json(response, { reply: 'Old.' }));
    const { code, stderr, stdout } = await sparring(cliProject({ start: 'sleep 100', http: origin }), 'run');
    expect([code, requests.length, stderr + stdout]).toEqual([2, 0, expect.stringMatching(/listens at .* already/)]);
  });
});

test.each([
  [{ command: 'no-such-program' }, /code 127.*not found/s],
  [{ command: 'echo "ImportError: fares" >&2; exit 1' }, /ImportError: fares/],
  [{ command: 'head -1' }, /has to run until it is stopped/],
  [{ command: `while read line; do echo '{"text": "Hi"}'; done` }, /no conversation_id/],
  [{ start: 'echo "ImportError: fares" >&2; exit 1', http: 'http://127.0.0.1:1' }, /before it was ready.*ImportError/s],
  [{ agent: './checks.mjs:never', model_proxy: { base_url: 'http://127.0.0.1:1' } }, /has to start it/],
  [{ command: 'cat', replay_model: true }, /only with model_proxy or model/],
])('%j is bad input', async (system, message) => {
  const { code, stderr, stdout } = await sparring(cliProject(system), 'run');
  expect([code, stderr + stdout]).toEqual([2, expect.stringMatching(message)]);
});

test.each([undefined, 'SIGINT', 'SIGKILL'])('no process is left after a run that ends by %s', async (signal) => {
  const stubborn = `import { writeFileSync } from 'node:fs'; process.on('SIGTERM', () => {}); setInterval(() => {}, 1000); writeFileSync('pid', String(process.pid));`;
  const agent = onEachLine(
    signal ? '' : `await new Promise((done) => setTimeout(done, 100)); say({ text: 'Hello.' });`,
  );
  const folder = cliProject(
    { command: 'node helper.mjs & node agent.mjs' },
    { 'agent.mjs': agent, 'helper.mjs': stubborn },
  );
  const cli = spawn(process.execPath, [CLI, 'run'], { cwd: folder, stdio: 'ignore' });
  const exited = once(cli, 'exit');
  const pid = await vi.waitUntil(
    () => existsSync(join(folder, 'pid')) && Number(readFileSync(join(folder, 'pid'))),
    30_000,
  );
  if (signal) cli.kill(signal);
  await exited;
  // A process that nobody has reaped keeps its id, but has no command line.
  const isRunning = () => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`, 'utf8') !== '';
  await vi.waitFor(() => expect(isRunning()).toBe(false), 30_000);
});

test('a started agent is known by its code and prompts, and not by its data or its packages', () => {
  const root = folderWith({ 'app.py': 'a', 'prompts/desk.md': 'a' });
  const digests = [
    {},
    { 'desk.db': 'b', 'README.md': 'b', '.venv/lib/x.py': 'b' },
    { 'baselines/new-prompt.json': 'b', 'scenarios/generated/cancel-policy.yaml': 'b' },
    { 'app.py': 'b' },
    { 'prompts/desk.md': 'b' },
  ].map((files) => {
    writeFiles(root, files);
    return agentIdentity({ name: 'agent', command: { run: 'python app.py' } }, root).digest;
  });
  expect(digests.map((digest) => digests.indexOf(digest))).toEqual([0, 0, 0, 3, 4]);
});

describe('hooks in the project file', () => {
  const system = { agent: './agent.mjs' };
  const files = { 'agent.mjs': 'export default ({ context }) => ["Hello " + context.name + "."];' };
  const scenario = saying(['hi'], { goal: { state: { paid: true } }, context: { tier: 'a/b $(x)' } });

  test('may be requests', async () => {
    const { origin, requests } = await startServer((body, response) =>
      json(response, body ? { context: { name: 'Ines' } } : { paid: true }),
    );
    const hooks = {
      setup: { url: `${origin}/seed` },
      observe: { url: `${origin}/state/{conversation_id}?tier={context.tier}` },
      teardown: { url: `${origin}/state/{conversation_id}`, method: 'DELETE' },
    };
    const { answers, result, record } = await play(system, scenario, { files, hooks });
    expect([answers, result.verdict.passed]).toEqual([['Hello Ines.'], true]);
    expect(requests[0].body).toMatchObject({ conversation_id: record.id, scenario: 'trip', context: scenario.context });
    expect(requests.slice(1).map(({ method, url }) => `${method} ${url}`)).toEqual([
      `GET /state/${record.id}?tier=a%2Fb%20%24(x)`,
      `DELETE /state/${record.id}`,
    ]);
  });

  test('may be commands, which may log first', async () => {
    const hooks = {
      setup: { command: 'cat > {conversation_id}.json; cp {{conversation_id}}.json {replicate}.json' },
      observe: { command: `echo reading; echo '{"paid": true}'` },
    };
    const { result, record, project } = await play(system, scenario, { files, hooks });
    expect(result.verdict.passed).toBe(true);
    expect(JSON.parse(readFileSync(join(project.root, `${record.id}.json`))).context).toEqual(scenario.context);
  });

  test.each([
    ['echo "no such table" >&2; exit 1', /exited with code 1.*no such table/s],
    ['echo paid', /JSON object, but gave: paid/],
  ])("the failure of %s is not the agent's", async (command, error) => {
    const run = await runSuite(await projectOf(system, scenario, { files, hooks: { observe: { command } } }));
    expect(run.results()).toMatchObject([{ verdict: { passed: null }, error: expect.stringMatching(error) }]);
  });

  test("a scenario's text never reaches a shell", async () => {
    await expect(
      projectOf(system, saying(['hi']), { files, hooks: { setup: { command: 'seed {context.tier}' } } }),
    ).rejects.toThrow(/on stdin/);
  });
});
