import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { draftsFrom } from '../../../src/features/init/drafts.ts';
import { initProject } from '../../../src/features/init/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { DEFAULT_PROMPTS } from '../../../src/user/prompts.ts';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { freePort, startServer } from '../../support/stand-in.ts';

const PROMPT = 'You help customers track their orders, book a repair, and return parts.\r\n\r\n- Never give discounts.';
const read = (folder, path) => readFileSync(join(folder, path), 'utf8');

test('with no terminal and no flags it writes a project, and runs a conversation that passes', async () => {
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

const sse = (...events) => ['text/event-stream', events.map((data) => `data: ${JSON.stringify(data)}\n\n`).join('')];
const asJson = (value) => ['application/json', JSON.stringify(value)];
const agentSending = ([type, content]) =>
  startServer((_, response) => response.writeHead(200, { 'content-type': type }).end(content));
const completion = asJson({ object: 'chat.completion', choices: [{ message: { content: 'Hi.' } }] });

test.each([
  [asJson({ data: { reply: 'Hi.' } }), '/', {}],
  [asJson({ id: 'c1', said: 'Hi.' }), '/', { reply: 'said' }],
  [sse({ type: 'say', v: 'H' }, { type: 'say', v: 'i.' }), '/', { reply_event: 'say', reply: 'v' }],
  [completion, '/v1/chat/completions', { format: 'openai' }],
  [completion, '/', { format: 'openai', body: expect.objectContaining({ message: '{message}' }) }],
  [['text/plain', 'Hi.'], '/', {}],
])('one message shows how an agent at a URL is read: %#', async (reply, path, settings) => {
  const { origin, requests } = await agentSending(reply);
  const folder = folderWith();
  await initProject(folder, { http: origin + path });
  expect(requests).toHaveLength(1);
  const project = await loadProject(folder);
  expect(project.systems[0].http).toEqual({ url: origin + path, ...settings });
  const run = await runSuite(project);
  expect(run.conversation(run.results()[0]).events[1].text).toBe('Hi.');
  expect(Object.keys(requests[1].body)).toEqual(Object.keys(requests[0].body));
});

const buttons = [{ title: 'Yes' }];

test.each([
  [asJson({ text: 'Hi.' }), asJson({ text: 'Pick:', buttons })],
  [asJson({ payload: { said: 'Hi.' } }), asJson({ payload: { said: 'Pick:', buttons } })],
  [asJson({ out: [{ text: 'Hi.' }] }), asJson({ out: [{ text: 'Pick:' }, { type: 'card' }] })],
  [sse({ type: 'say', v: 'Hi.' }), sse({ type: 'say', v: 'Pick:' }, { type: 'buttons' })],
])('buttons are part of an answer until the project asks for its text alone: %#', async (greeting, rich) => {
  let [type, content] = greeting;
  const { origin } = await startServer((_, response) => response.writeHead(200, { 'content-type': type }).end(content));
  const folder = folderWith();
  await initProject(folder, { http: origin });
  [type, content] = rich;
  const first = async () => {
    const run = await runSuite(await loadProject(folder));
    return run.conversation(run.results()[0]);
  };
  expect((await first()).events[1].parts.map(({ type }) => type)).toEqual([
    'text',
    expect.stringMatching(/buttons|card|data/),
  ]);

  const settings = read(folder, 'sparring.yaml').replace('    url:', '    text_only: true\n    url:');
  writeFileSync(join(folder, 'sparring.yaml'), settings);
  const scored = await first();
  expect([scored.error, scored.events[1].text]).toEqual([undefined, 'Pick:']);
});

test('between several texts, the user chooses', async () => {
  const { origin } = await agentSending(sse({ text: 'H', message: 'x' }, { text: 'Hi.', message: 'y' }));
  const folder = folderWith();
  const chooseReading = async (readings) => readings.find(({ text }) => text === 'Hi.') ?? readings[0];
  await initProject(folder, { http: origin, chooseReading });
  expect((await loadProject(folder)).systems[0].http).toMatchObject({ reply: 'text', reply_pieces: 'last' });

  const { code, stderr } = await sparring(folderWith(), 'init', '--http', origin);
  expect([code, stderr]).toEqual([2, expect.stringContaining('--reply-event message --reply text')]);
});

test.each([
  [asJson({ message: 'success', payload: { utterance: 'Hi.' } }), 'payload.utterance'],
  [asJson({ response: 'ok', said: 'Hi.', buttons }), 'said'],
  [asJson([{ text: 'sent', said: 'Hi.' }]), '[*].said'],
  [sse({ result: 'ok', said: 'Hi.' }), 'said'],
])('with several texts and no terminal it writes nothing, and takes the choice as a flag: %#', async (reply, path) => {
  const { origin } = await agentSending(reply);
  const folder = folderWith();
  const { code, stderr } = await sparring(folder, 'init', '--http', origin);
  expect([code, stderr.replaceAll("'", ''), readdirSync(folder)]).toEqual([
    2,
    expect.stringContaining(`--reply ${path}`),
    [],
  ]);
  await sparring(folder, 'init', '--http', origin, '--reply', path, '--no-run');
  expect((await loadProject(folder)).systems[0].http).toEqual({ url: origin, reply: path });
});

test('an echo of the greeting is never taken for the answer', async () => {
  let more = { bot_reply: 'Internal error' };
  const { origin } = await startServer((body, response) => response.end(JSON.stringify({ ...body, ...more })));
  const folder = folderWith();
  await initProject(folder, { http: origin });
  expect((await loadProject(folder)).systems[0].http.reply).toBe('bot_reply');
  more = {};
  await expect(initProject(folderWith(), { http: origin })).rejects.toThrow(/only repeated the greeting/);
});

test.each(['export default () => { throw new Error("no key"); };', 'export default () => ({ said: 1 });'])(
  'a broken agent does not exit 0: %s',
  async (source) => {
    const { code, stdout } = await sparring(folderWith({ 'agent.mjs': source }), 'init', '--agent', 'agent.mjs');
    expect([code, stdout]).toEqual([1, expect.stringContaining('Mend the agent')]);
  },
);

test('without a model, the drafts fail an agent that only apologises for their topic', async () => {
  const root = folderWith({ 'prompt.txt': 'You help customers with refunds.' });
  await initProject(root, { systemPromptFile: 'prompt.txt' });
  const agent = ({ message }) => `I apologise about "${message.replaceAll('?', '')}". Please try again later.`;
  const run = await runSuite(await loadProject(root), { agent });
  expect(run.results().map(({ verdict }) => verdict.passed)).toEqual([false, false, false]);
});

test.each([
  ['What is your email address?', 3],
  ['Sorry, something went wrong.', 0],
])('with no prompt, an agent that says %j passes %i drafts', async (answer, passed) => {
  const folder = folderWith({ 'agent.mjs': `export default () => '${answer}';` });
  await sparring(folder, 'init', '--agent', 'agent.mjs', '--no-run');
  expect((await sparring(folder, 'run', '--json')).json.completion).toMatchObject({ passed, of: 3 });
});

test("a started agent has its model's address already for init's greeting", async () => {
  const port = await freePort();
  const app = `import { writeFileSync } from 'node:fs';
    import { createServer } from 'node:http';
    writeFileSync('address.txt', String(process.env.OPENAI_BASE_URL));
    createServer((_, response) => response.end('Hello.')).listen(${port}, '127.0.0.1');`;
  const folder = folderWith({ 'app.mjs': app });
  const { origin } = await startServer((_, response) => response.end());
  await initProject(folder, { start: 'node app.mjs', http: `http://127.0.0.1:${port}/chat`, modelProxy: [origin] });
  expect(readFileSync(join(folder, 'address.txt'), 'utf8')).toBe(origin);
});

test.each([
  ["export async function talk() { return 'We open at nine.'; }", 'agent.ts:talk'],
  ["export const PROMPT = 'Help.';\nexport const talk = async (): Promise<string> => PROMPT;", 'agent.ts:talk'],
  [
    "import { Agent } from '@openai/agents';\nexport function hours() {}\nexport const desk = new Agent({});",
    'agent.ts:desk',
  ],
  ["export function hours() {}\nexport default () => 'Hello.';", 'agent.ts'],
])('a module needs no default export if it has only one agent: %j', async (source, agent) => {
  const folder = folderWith({ 'agent.ts': source });
  await initProject(folder, { agent: 'agent.ts' });
  expect(readFileSync(join(folder, 'sparring.yaml'), 'utf8')).toContain(`agent: ${agent}\n`);
});

test('of several exports none is guessed, and nothing is written', async () => {
  const folder = folderWith({ 'agent.ts': 'export function sales() {}\nexport function support() {}' });
  await expect(initProject(folder, { agent: 'agent.ts' })).rejects.toThrow('--agent agent.ts:support');
  await initProject(folder, { agent: 'agent.ts:support' });
});
