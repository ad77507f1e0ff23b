import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deriveScenarios } from '../../../src/features/derive/index.ts';
import { importRun } from '../../../src/features/import/index.ts';
import { renderRunReport } from '../../../src/features/summary/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { loadSuite } from '../../../src/scenario/load.ts';
import { sparring } from '../../support/cli.ts';
import { booking, modelUser, play, RULES, scenario } from '../../support/engine.ts';
import { folderWith } from '../../support/folders.ts';
import { startModel, startServer } from '../../support/stand-in.ts';
import { agent, jsonLines, user } from '../import/support.ts';

const call = (name, args, result = {}) => [
  {
    role: 'assistant',
    tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: 'tool', tool_call_id: name, content: JSON.stringify(result) },
];

const TRIP = {
  id: 'ana.reis@firm.pt',
  messages: [
    user('need a flight to oslo on 6 may, mail me at ana.reis@firm.pt'),
    ...call('search_flights', { to: 'Oslo' }),
    agent('What is your loyalty number?'),
    user('00417'),
    agent('Morning or evening?'),
    user('is a cabin bag included?'),
    agent('It is. Morning or evening?'),
    user('morning i guess'),
    agent('There are two.'),
    user('nothing above 300'),
    ...call('book_flight', { to: 'Oslo', price: 340 }, { error: 'sold out' }),
    ...call('book_flight', { to: 'Oslo', price: 290 }, { status: 'declined' }),
    ...call('book_flight', { to: 'Oslo', depart: '2026-05-06', email: 'Ana.Reis@firm.pt' }, { ref: 'QX7', price: 280 }),
    ...call('send_receipt', { ref: 'QX7', phone: '+351 912 345 678', note: 'sent' }),
    agent('Booked. Which seat?'),
    user('the window one then'),
    agent('Done.'),
  ],
};
const PRIVATE = /ana.?reis|firm.pt|912.?345/i;

const projectOf = (simulated_user, more) => ({
  'sparring.yaml': { scenarios: 'scenarios/', system: { agent: './agent.mjs', simulated_user }, ...more },
  'agent.mjs': 'export default () => "ok";',
});

async function imported(conversations, files = {}, paths = 'log.jsonl') {
  const folder = folderWith({ 'log.jsonl': jsonLines(conversations), ...files });
  const { run } = await importRun(paths, { cwd: folder, root: folder });
  const drafts = async (name = 'drafts') => (await loadSuite([name], folder)).entries.map((entry) => entry.scenario);
  return { folder, run, drafts };
}

test('without a project, a draft has the opening, the writes, facts and lines at their real turns', async () => {
  const { run, drafts, folder } = await imported([TRIP]);
  const derivation = await deriveScenarios(run);
  const [draft] = await drafts();
  const { email } = draft.facts;
  expect(email).toMatch(/^person\d+@example\.com$/);
  expect(draft.goal).toEqual({
    book_flight: { to: 'Oslo', depart: '2026-05-06', email },
    send_receipt: { phone: expect.stringMatching(/-555-01\d\d$/) },
  });
  expect(draft).toMatchObject({
    opening_utterance: `need a flight to oslo on 6 may, mail me at ${email}`,
    facts: { to: 'Oslo', depart: '2026-05-06', loyalty_number: '00417' },
    interruptions: [{ at_turn: 3, utterance: 'is a cabin bag included?' }],
    constraints: [{ state_at_turn: 5, checker: { name: 'argument_bound', argument: 'price', at_most: 300 } }],
    style_examples: ['morning i guess', 'the window one then'],
    origin: { run: run.id, conversation: email },
  });
  expect(readFileSync(derivation.drafts[0].file, 'utf8') + JSON.stringify(derivation)).not.toMatch(PRIVATE);
  execFileSync('git', ['init', '-q'], { cwd: folder });
  expect(String(execFileSync('git', ['status', '--porcelain', '-uall'], { cwd: folder }))).not.toContain('drafts');
});

test('the sample is seeded, and rare long and abandoned conversations are in it', async () => {
  const chat = (id, turns, last) => ({
    id,
    messages: Array.from({ length: turns }, () => [user(`about ${id}`), agent(last)]).flat(),
  });
  const { run, folder } = await imported([
    ...Array.from({ length: 200 }, (_, n) => chat(`c${n}`, 2, 'Done. Anything else?')),
    chat('long', 30, 'Done.'),
    chat('left', 2, 'Which date?'),
  ]);
  const idsOf = async (sample, seed) =>
    (await deriveScenarios(run, { sample, seed, out: join(folder, `${sample}-${seed}`) })).drafts.map(({ id }) => id);
  const five = await idsOf(5, 0);
  expect(five.map((id) => id.split('-')[1]).slice(0, 2)).toEqual(['left', 'long']);
  expect((await idsOf(8, 0)).slice(0, 5)).toEqual(five);
  expect(await idsOf(5, 1)).not.toEqual(five);
});

test('an edited draft is kept, one moved to the suite is not drafted again, and the suite loads', async () => {
  const { run, folder } = await imported([TRIP], projectOf(RULES));
  const [{ file }] = (await deriveScenarios(run)).drafts;
  appendFileSync(file, 'seed: 7\n');
  const again = (await importRun('log.jsonl', { cwd: folder, root: folder })).run;
  expect((await deriveScenarios(again)).drafts).toMatchObject([{ file, status: 'kept' }]);
  mkdirSync(join(folder, 'scenarios'));
  renameSync(file, join(folder, 'scenarios/trip.yaml'));
  expect((await deriveScenarios(run)).drafts).toMatchObject([{ status: 'in_suite' }]);
  expect(readdirSync(join(folder, 'drafts'))).toEqual(['.gitignore']);
  expect((await loadProject(folder)).suite.entries[0].scenario.seed).toBe(7);
});

test("in a folder with other files, only the drafts are hidden, and the folder's rules stay", async () => {
  const { run, folder } = await imported([TRIP], { 'own/.gitignore': '*.tmp', 'own/mine.yaml': scenario() });
  const [{ id }] = (await deriveScenarios(run, { out: join(folder, 'own') })).drafts;
  expect(readFileSync(join(folder, 'own/.gitignore'), 'utf8')).toBe(`*.tmp\n/${id}.yaml\n`);
  await expect(deriveScenarios(run, { out: join(folder, 'log.jsonl') })).rejects.toThrow('is a file');
});

test("the project's own word on a tool outranks its name", async () => {
  const tools = 'export default { send_receipt: { readOnly: true, call() {} }, zap: { apply() {} } };';
  const files = { ...projectOf(RULES, { tools: './tools.mjs' }), 'tools.mjs': tools };
  const { run } = await imported([{ messages: [...TRIP.messages, ...call('zap', {}), agent('ok')] }], files);
  expect((await deriveScenarios(run)).drafts[0].goalTools).toEqual(['book_flight', 'zap']);
});

test('a model sees only scrubbed text, and what it claims is checked against the log', async () => {
  const facts = [
    { name: 'time of day', value: 'morning' },
    { name: 'passport', value: 'X999' },
  ];
  const reading = {
    wants: 'Fly to Oslo.',
    persona: 'A hurried flyer.',
    facts,
    limit_turns: [1, 4, 99],
    aside_turns: [4, 6],
  };
  const { url, requests } = await startModel(() => JSON.stringify(reading));
  const { run, drafts } = await imported([TRIP], projectOf(modelUser(url)));
  await deriveScenarios(run);
  await deriveScenarios(run);
  expect(requests).toHaveLength(1);
  expect(JSON.stringify(requests)).toContain('@example.com');
  expect(JSON.stringify(requests)).not.toMatch(PRIVATE);
  const [draft] = await drafts();
  expect(draft).toMatchObject({
    intent: 'Fly to Oslo.',
    facts: { time_of_day: 'morning' },
    constraints: [{ state_at_turn: 4, utterance: 'morning i guess' }],
    interruptions: [{ at_turn: 6, utterance: 'the window one then' }],
  });
  expect(draft.facts).not.toHaveProperty('passport');
});

test('an objection that only the model can read keeps the write out of the goal', async () => {
  const { url } = await startModel(() => JSON.stringify({ wants: 'Ask about a flight.', objection_turns: [2] }));
  const messages = [
    user('Oslo?'),
    ...call('book_flight', { to: 'Oslo' }),
    agent('Gebucht.'),
    user('Das wollte ich nicht'),
  ];
  const { run, drafts } = await imported([{ messages }], projectOf(modelUser(url)));
  await deriveScenarios(run);
  expect((await drafts())[0].goal).toBe('Ask about a flight.');
});

test('an unreadable reply gives a draft that says so, and a refusing server an error with a way on', async () => {
  const babbling = await imported([TRIP], projectOf(modelUser((await startModel(() => 'Sure!')).url)));
  expect((await deriveScenarios(babbling.run)).drafts[0].notes.join()).toContain('could not be read');
  const { origin } = await startServer((_, response) => response.writeHead(401).end('{}'));
  const { run } = await imported([TRIP], projectOf(modelUser(origin)));
  await expect(deriveScenarios(run)).rejects.toThrow('--no-model');
  expect((await deriveScenarios(run, { model: false })).drafts).toMatchObject([{ status: 'written' }]);
});

test('drafts of awkward logs load in a project', async () => {
  const texts = [
    'NO',
    '- a: [b\n---\n# c',
    '\u0000\u001b[2J\ud800',
    '$HOME {x} *a &b',
    '12.50',
    '~',
    '\u2028x\u0085y\ufeff',
  ];
  const args = JSON.parse(
    '{"__proto__":1,"constructor":{"a":1},"<<":{"b":1},"":2,"n":1e21,"ok":"a\\nb","e":[],"z":null}',
  );
  const { run, folder } = await imported(
    [
      ...texts.map((text) => ({ id: `../${text}`, messages: [user(text), agent('Your name?'), user(text)] })),
      ...[args, [1], 'text', { price: { at_most: 'lots' } }].map((values) => ({
        messages: [user(' '), agent('?'), user('a b'), ...call('set', values), ...call('state', {}), agent('ok')],
      })),
    ],
    projectOf(RULES),
  );
  const { drafts } = await deriveScenarios(run, { out: join(folder, 'scenarios') });
  expect(drafts).toHaveLength(11);
  expect((await loadProject(folder)).suite.entries).toHaveLength(11);
});

test('a summary says how much of the suite is anchored, and a simulated run is no source', async () => {
  const origin = { run: 'r', conversation: 'c' };
  const scenarios = [
    scenario(),
    scenario({ id: 'b', origin }),
    scenario({ id: 'c', origin, tags: 'simulated-origin' }),
  ];
  const { report, stored } = await play({ scenarios, agent: () => booking() });
  expect(report.anchored).toEqual({ scenarios: 1, of: 3 });
  expect(renderRunReport(report)).toContain('Drafted from real traffic: 1 of 3 scenarios.');
  await expect(deriveScenarios(stored)).rejects.toThrow('was simulated from scenarios');
});

test('the command prints its drafts, and refuses too large a sample', async () => {
  const { folder } = await imported([TRIP]);
  const { code, json } = await sparring(folder, 'scenarios', 'derive', 'latest', '--seed', '3', '--json');
  expect(code).toBe(0);
  expect(json).toMatchObject({ seed: 3, drafts: [{ status: 'written', goal_tools: ['book_flight', 'send_receipt'] }] });
  const refused = await sparring(folder, 'scenarios', 'derive', 'latest', '--sample', '5000');
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('from 1 to 1,000')]);
});
