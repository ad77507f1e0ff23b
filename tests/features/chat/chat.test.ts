import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI, projectWith, sparring } from '../../support/cli.ts';
import { scenario, TOOLS } from '../../support/diagnosis.ts';
import { startModel } from '../../support/stand-in.ts';

const AGENT = `export default async ({ message, tools }) => {
  if (message === 'crash') throw new Error('Out of seats');
  if (message !== 'yes') return 'You said: ' + message;
  await tools.book({ to: 'OSL' });
  return 'Booked.';
};`;

function project(files = {}, system = { agent: './agent.mjs' }, more = {}) {
  const simulated_user = { provider: 'rules', max_turns: 3 };
  const settings = { scenarios: 'scenarios/', tools: './tools.mjs', system: { ...system, simulated_user }, ...more };
  return projectWith({ 'sparring.yaml': settings, 'tools.mjs': TOOLS, 'agent.mjs': AGENT, ...files });
}

function chat(cwd, input, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, 'chat', ...args], {
    cwd,
    input,
    encoding: 'utf8',
  });
  return { code: status, stdout, stderr, json: args.includes('--json') && JSON.parse(stdout) };
}

const said = ({ json }) => json.events.flatMap(({ type, text }) => (type === 'user' ? text : []));

it("shows tool calls, goes on past the goal and the turn limit, and saves a project's first scenario", async () => {
  const root = project();
  const talked = chat(
    root,
    '\ufeffto oslo, for ida@fjell.no\r\n\r\nyes\r\nhm\nhm\nhm\n/save oslo\nunsent\n',
    '--accept',
  );
  expect(talked.code, talked.stderr).toBe(0);
  expect(talked.stdout).toContain('book({"to":"OSL"}) → {"reference":1}');
  expect(talked.stdout).toContain('after 5 turns');
  expect(readFileSync(join(root, 'scenarios/oslo.yaml'), 'utf8')).toContain('email: ida@fjell.no');
  expect((await sparring(root, 'show')).stderr).toContain('no runs');
  expect((await sparring(root, 'run')).stdout).toContain('1 of 1 passed');
  expect((await sparring(root, 'show', 'latest', 'oslo')).stdout).toMatch(/5 user +hm +\(scripted, pinned\)/);
});

it('makes only a draft of a chat that nobody has called right or wrong', () => {
  const { json } = chat(project(), 'fly me to bergen\nyes\n', '--save', '--json');
  expect(json.pin.status).toBe('draft');
  expect(readFileSync(json.pin.file, 'utf8')).not.toContain('OSL');
});

it("plays a scenario's user, and sends nothing that the person did not", () => {
  const cap = { id: 'quiet', state_at_turn: 3, utterance: 'no notes', checker: { name: 'never_call', tool: 'note' } };
  const root = project(
    {
      'scenarios/a.json': scenario('a', { constraints: [cap] }),
      'hooks.mjs': `export const setup = () => ({ facts: { pin: 4711 } });`,
    },
    undefined,
    { hooks: './hooks.mjs' },
  );
  const talked = chat(root, '/auto\nyes\n', 'a', '--json');
  expect(talked.stderr).toMatch(/You know +pin: 4711/);
  expect(said(talked)).toEqual(['to oslo', 'yes']);
  expect(talked.json).toMatchObject({ passed: true, ending: 'user_left' });
  const saved = chat(root, '//auto\nyes\nthanks\n', 'a', '--save', 'b', '--json');
  expect(said(saved)).toEqual(['/auto', 'yes', 'thanks']);
  expect(readFileSync(saved.json.pin.file, 'utf8')).not.toContain('no notes');
});

it('begins the next visit on /next, ends them all on /quit, and records who wrote each message', () => {
  const later = { after: '1 day', intent: 'Hear the news.' };
  const root = project({ 'scenarios/a.json': scenario('a', { visits: [later, later] }) });
  const talked = chat(root, 'hi\n/next\n/auto\n/quit\nunsent\n', 'a', '--json');
  expect(talked.stderr).toMatch(/Visit 2, 1 day later.*You want +Hear the news/s);
  const users = talked.json.events.filter(({ type }) => type === 'user');
  expect(users.map(({ visit, source }) => [visit, source])).toEqual([
    [undefined, 'person'],
    [2, 'rule'],
  ]);
  expect(talked.json.ending).toBe('user_left');
});

it('talks to an agent in another process', () => {
  const echo = `import { createInterface } from 'node:readline';
    for await (const line of createInterface({ input: process.stdin })) {
      const { conversation_id, message } = JSON.parse(line);
      console.log(JSON.stringify({ conversation_id, text: 'Echo ' + message, tool_calls: [{ name: 'look', args: {}, result: 7 }] }));
    }`;
  const { stdout, stderr } = chat(project({ 'echo.mjs': echo }, { command: 'node echo.mjs' }), 'one\ntwo');
  expect(stdout, stderr).toMatch(/look\(\{\}\) → 7\n +agent +Echo one.*Echo two/s);
});

it('talks to an agent that runs its own loop', () => {
  const loop = `import { currentCase } from 'sparring';
    export default async () => {
      const user = currentCase().simulatedUser();
      for (let message = await user.opening('Hello.'); message !== null; ) message = await user.reply('Echo ' + message);
    };`;
  const system = { callable: './loop.mjs', speaks_first: true };
  const { stdout, stderr } = chat(project({ 'loop.mjs': loop }, system), 'one\ntwo');
  expect(stdout, stderr).toMatch(/Hello.*Echo one.*Echo two.*ended user_left/s);
});

it('does not send a yes again after a restart that changed the question', () => {
  const agent = `let calls = 0;
    export default () => {
      if (++calls === 2) throw Object.assign(new Error('Service Unavailable'), { status: 503 });
      return calls === 1 ? 'Book Oslo?' : 'Cancel everything?';
    };`;
  const talked = chat(project({ 'agent.mjs': agent }), 'hello\nyes\nyes again\n', '--json');
  expect(said(talked)).toEqual(['hello']);
  expect(talked.stderr).toContain('were not sent again');
});

it('reports a crash, refuses a taken id before talking, and loses no conversation to a bad goal', async () => {
  const root = project({ 'scenarios/a.json': scenario('a') });
  expect(chat(root, 'crash\n')).toMatchObject({ code: 1, stdout: expect.stringContaining('Out of seats') });
  expect(chat(root, 'hi\n', '--save', 'a')).toMatchObject({ code: 2, stdout: '' });
  const { code, stderr } = chat(root, 'hi\nyes\n', '--save', 'b', '--goal', 'boook: {}');
  expect([code, existsSync(join(root, 'scenarios/b.yaml'))]).toEqual([2, false]);
  const args = /Save it with: sparring (.*)/.exec(stderr)[1].split(' ');
  expect((await sparring(root, ...args, '--accept', '--json')).json).toMatchObject({ status: 'written', lines: 2 });
});

it('saves no password or card number, and keeps such a chat out of the suite', () => {
  const root = project();
  const lines = 'to oslo\nmy password is hunter2secret and card 4111 1111 1111 1111\nyes\n';
  const { pin } = chat(root, lines, '--save', 'fr', '--accept', '--json').json;
  expect([pin.status, pin.notes]).toEqual(['draft', [expect.stringContaining('were taken out')]]);
  const text = readFileSync(pin.file, 'utf8');
  expect(text).toContain('my password is [secret] and card [secret]');
  expect(text).not.toMatch(/hunter2|4111/);
});

it('keeps to --max-calls', () => {
  const { stdout } = chat(project(), 'one\ntwo\nthree\n', '--max-calls', '2');
  expect(stdout.match(/You said: \w+/g)).toEqual(['You said: one', 'You said: two']);
});

it('keeps to --max-cost', async () => {
  const { url, requests } = await startModel(() => 'Noted.');
  const model = { provider: 'openai_compatible', base_url: url, model: 'bot', system_prompt: 'Help.' };
  // Every call costs 0.01.
  const cwd = project({}, { model }, { prices: { bot: { input: 1000, output: 0 } } });
  const child = spawn(process.execPath, [CLI, 'chat', '--max-cost', '0.02'], {
    cwd,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.stdin.end('one\ntwo\nthree\nfour\n');
  const [code] = await once(child, 'exit');
  expect([code, requests.length]).toEqual([3, 2]);
});

it('gives a whole run id in a project with no scenarios', () => {
  expect(chat(project(), 'hello\n', '--json').json.run_id).toMatch(/^[\d-]+-\w+$/);
});
