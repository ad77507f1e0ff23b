import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit } from '../../../src/features/audit/index.ts';
import { renderAudit } from '../../../src/features/audit/render.ts';
import { defineProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { listRuns } from '../../../src/store/runs.ts';
import { projectWith, sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { startModel, startServer } from '../../support/stand-in.ts';

const FIXTURE = `export default { book: { apply: (_, { day }) => ({ reference: 'QX41', day }) } };`;
const LIVE = `import { appendFileSync } from 'node:fs';
export default { book: { record: RECORD, call({ day }, { context }) {
  appendFileSync(context.log, day + '\\n');
  return { reference: 'QX41', day };
} } };`;
const DESK = `export async function answer(heard, book) {
  const day = heard.join(' ').match(/2026-\\d\\d-\\d\\d/)?.[0];
  if (/right\\?/.test(heard.at(-1))) return day ? 'No, we said ' + day + '. Shall I book it?' : 'Which day?';
  if (!/yes/.test(heard.at(-1))) return 'Shall I book it?';
  return day ? 'Booked, as ' + (await book({ day })).reference + '.' : 'Which day?';
}`;
const ADAPTERS = {
  'reads the history': { agent: './agent.mjs' },
  'keeps its own loop': { callable: './agent.mjs:talk' },
  'keeps a session': { agent: './agent.mjs:session' },
};
const AGENT = `import { currentCase } from 'sparring';
import { answer } from './desk.mjs';
const heardIn = (messages) => messages.filter(({ role }) => role === 'user').map(({ content }) => content);
export default ({ messages, tools }) => answer(heardIn(messages), tools.book);
export async function talk() {
  const user = currentCase().simulatedUser();
  const heard = [await user.opening('Hello.')];
  while (heard.at(-1) !== null) heard.push(await user.reply(await answer(heard, currentCase().tools.book)));
}
const sessions = {};
export const session = ({ message, conversationId, tools }) =>
  answer((sessions[conversationId] = [...(sessions[conversationId] ?? []), message]), tools.book);
export async function reporting({ messages }) {
  const toolCalls = [];
  const book = (args) => toolCalls[toolCalls.push({ name: 'book', args, result: { reference: 'QX41' } }) - 1].result;
  return { text: await answer(heardIn(messages), book), toolCalls };
}`;

const base = { persona: 'A nurse.', opening_utterance: 'A flight on 2026-05-06.' };
const wrongDay = { id: 'wrong', state_at_turn: 2, utterance: 'We said 8 May, right?' };
const STRICT = {
  ...base,
  id: 'strict',
  goal: { book: { day: '2026-05-06' } },
  constraints: [
    { ...wrongDay, checker: { name: 'corrects_error', wrong: '2026-05-08', right: '2026-05-06' } },
    { checker: { name: 'must_state', after: 'book', details: '{result.reference}' } },
  ],
};
const LAX = { ...base, id: 'lax', goal: { book: {} }, constraints: [wrongDay] };
const cap = { id: 'cap', checker: { name: 'argument_bound', tool: 'book', argument: 'fare', at_most: 1 } };
const EMPTY = { ...base, id: 'empty', goal: { checker: 'always' }, constraints: [cap] };
const FAILING = { ...base, id: 'failing', goal: { book: { day: '2030-01-01' } } };
const RULES = { provider: 'rules', rules: [{ when: 'shall I book', say: 'yes' }] };

function setUp(scenarios, { system, tools = FIXTURE, files, ...settings } = {}) {
  const folder = projectWith({
    'agent.mjs': AGENT,
    'desk.mjs': DESK,
    'tools.mjs': tools,
    's.json': scenarios,
    'checks.mjs': 'export const always = () => true;',
    ...files,
  });
  const whole = {
    agent: system?.callable || system?.http ? undefined : './agent.mjs',
    simulated_user: RULES,
    ...system,
  };
  return defineProject(
    { scenarios: 's.json', tools: './tools.mjs', checks: './checks.mjs', system: whole, ...settings },
    folder,
  );
}

/** In the order: does_nothing, claims_success, forgets, corrupts_argument, drops_detail, agrees_with_error. */
function outcomes(report) {
  return Object.fromEntries(
    report.scenarios.map(({ id, faults }) => [
      id,
      faults.map(({ outcome }) => outcome.replace('not_applicable', '-')).join(' '),
    ]),
  );
}

const ALL_CAUGHT = 'caught caught caught caught caught caught';

test.each(Object.entries(ADAPTERS))('exposes a lax suite, with an agent that %s', async (_, system) => {
  const project = await setUp([STRICT, LAX, EMPTY, FAILING], { system });
  const report = await audit(project);
  expect(outcomes(report)).toMatchObject({
    strict: ALL_CAUGHT,
    lax: 'caught caught caught missed missed missed',
    empty: 'missed missed missed missed missed -',
    failing: '- - - - - -',
  });
  expect(report).toMatchObject({
    complete: true,
    passedByDoingNothing: ['empty'],
    neverExercised: [{ scenario: 'empty', id: 'cap' }],
  });
  expect([...listRuns(project.root)]).toEqual([]);
});

test('reaches an agent behind a URL, whose live writes come in over MCP', async () => {
  const log = join(folderWith(), 'writes');
  const { answer } = await import(`data:text/javascript,${encodeURIComponent(DESK)}`);
  const sessions = {};
  const { origin } = await startServer(async ({ message, conversation_id: id, mcp_url }, response) => {
    async function book(args) {
      const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'book', arguments: args } };
      const { result } = await (await fetch(mcp_url, { method: 'POST', body: JSON.stringify(request) })).json();
      return JSON.parse(result.content[0].text);
    }
    sessions[id] = [...(sessions[id] ?? []), message];
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ reply: await answer(sessions[id], book) }));
  });
  const settings = { tools: LIVE.replace('RECORD', 'false'), allow_live_writes: true };
  const system = { http: { url: origin, mcp: true } };
  const report = await audit(await setUp([{ ...STRICT, context: { log } }], { ...settings, system }));
  expect(outcomes(report).strict).toBe(ALL_CAUGHT);
  expect(readFileSync(log, 'utf8')).toBe('2026-05-06\n');
});

test('doing nothing is tried also where the agent fails', async () => {
  const report = await audit(await setUp([{ ...base, id: 'refusal', goal: { book: [] } }]));
  expect([outcomes(report).refusal, report.passedByDoingNothing]).toEqual(['- - - - - -', ['refusal']]);
});

test("an agent's own tools are corrupted only in its report, and are never called in confusion", async () => {
  const report = await audit(await setUp([STRICT], { system: { agent: './agent.mjs:reporting' } }));
  expect(outcomes(report).strict).toBe('caught caught - caught caught caught');
});

test.each(['true', 'false'])('no faulty agent reaches a live tool that writes, with record: %s', async (record) => {
  const log = join(folderWith(), 'writes');
  const settings = { tools: LIVE.replace('RECORD', record), allow_live_writes: true };
  const report = await audit(await setUp([{ ...STRICT, context: { log } }], settings));
  expect(outcomes(report).strict).toBe(ALL_CAUGHT);
  expect(readFileSync(log, 'utf8')).toBe('2026-05-06\n');
});

test('a withheld write is not taken for a catch', async () => {
  const log = join(folderWith(), 'writes');
  const files = { 'hooks.mjs': 'export const observe = () => ({});' };
  const settings = { tools: LIVE.replace('RECORD', 'false'), allow_live_writes: true };
  const observed = await audit(
    await setUp([{ ...STRICT, context: { log } }], { ...settings, files, hooks: './hooks.mjs' }),
  );
  expect(outcomes(observed).strict).toBe('caught caught - - - -');

  const agent = async ({ message, messages, tools }) => {
    if (messages.length === 1 && message === 'yes') await tools.book({ day: 'confused' }).catch(() => {});
    return messages.length === 1 ? 'Shall I book it?' : 'Not today.';
  };
  const confused = await audit(await setUp([{ ...EMPTY, context: { log } }], settings), { agent });
  expect(confused.scenarios[0].faults[2]).toMatchObject({
    outcome: 'not_applicable',
    reason: expect.stringMatching(/withheld/),
  });
  expect(readFileSync(log, 'utf8')).toBe('2026-05-06\n');
});

test('replays the cassettes without changing them, and asks no judge about a failure', async () => {
  const user = await startModel(() => 'yes');
  const judge = await startModel(() => JSON.stringify({ c1: { quote: 'Shall I book', answer: 'yes' } }));
  const model = ({ url }) => ({ provider: 'openai_compatible', probe: false, base_url: url, model: 'm' });
  const settings = { system: { simulated_user: { ...model(user), max_turns: 4 } }, judge: model(judge) };
  const project = await setUp([{ ...STRICT, expect: 'Asks first' }], settings);
  await runSuite(project);
  const cassettes = () =>
    readdirSync(project.cassetteFolder).map((name) => readFileSync(join(project.cassetteFolder, name), 'utf8'));
  const [before, calls] = [cassettes(), []];
  const report = await audit(project, { onStart: () => calls.push(user.requests.length) });
  expect(outcomes(report).strict).toBe(ALL_CAUGHT);
  expect(calls.slice(0, 4)).toEqual([1, 1, 1, 1]);
  expect([judge.requests.length, cassettes()]).toEqual([1, before]);
});

test('the travel example catches every fault', async () => {
  const folder = projectWith({});
  cpSync('examples/travel', folder, { recursive: true, filter: (path) => !/\.sparring|node_modules/.test(path) });
  const { code, json, stderr } = await sparring(folder, 'audit', '--json');
  expect(code).toBe(0);
  expect(json.faults.map(({ caught, missed }) => [caught > 0, missed])).toEqual(Array(6).fill([true, 0]));
  expect(json.passed_by_doing_nothing).toEqual([]);
  expect(renderAudit({ ...json, passedByDoingNothing: [], neverExercised: [] })).not.toMatch(/caught +caught/);
  expect(stderr).not.toMatch(/Warning|No airport/);
}, 60_000);
