import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fork } from '../../../src/features/fork/index.ts';
import { importRun } from '../../../src/features/import/index.ts';
import { pinConversation } from '../../../src/features/pin/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { openRun } from '../../../src/store/runs.ts';
import { folderWith } from '../../support/folders.ts';

const TOOLS = `export const state = { done: [], rentals: [{ id: 'R-101' }, { id: 'R-102' }] };
const write = { apply: (state, args) => ({ count: state.done.push(args) }) };
export default { cancel_rental: write, open_ticket: write };`;
const NO_CANCEL = { goal: 'cancel_rental: []' };

const call = (name, args) => [
  {
    role: 'assistant',
    tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: 'tool', tool_call_id: name, content: '{"count":1}' },
];
/** Texts are the user's and the agent's in turn. */
function toMessages(parts) {
  let said = 0;
  return parts.flatMap((part) =>
    Array.isArray(part) ? part : { role: said++ % 2 ? 'assistant' : 'user', content: part },
  );
}
const asked = (id) => ['I want to cancel my rental', 'What is your rental id?', id];
const answered = (id, reply) => [
  ...asked(id),
  `Shall I cancel ${id}?`,
  reply,
  call('cancel_rental', { rental_id: id }),
  'Cancelled.',
];

/** Only R-101 may be cancelled. */
const desk =
  ({ question = 'Shall I cancel', ignoresNo, ignoresStatus, opensTicket } = {}) =>
  async ({ messages, message, tools }) => {
    const [id] = /R-\d+/.exec(messages.map(({ content }) => content).join(' ')) ?? [];
    if (!id) return 'What is your rental id?';
    if (id !== 'R-101' && !ignoresStatus) {
      if (opensTicket) await tools.open_ticket({ summary: 'Refused' });
      return { text: 'Sorry, I cannot do that.', end: true };
    }
    if (!messages.at(-2)?.content.includes(`${id}?`)) return `${question} ${id}?`;
    if (/^yes/i.test(message) || ignoresNo) await tools.cancel_rental({ rental_id: id });
    return { text: 'That is settled.', end: true };
  };

async function logged(parts) {
  const root = folderWith({
    'sparring.yaml': {
      scenarios: 'scenarios/',
      tools: 'tools.mjs',
      system: { agent: 'agent.mjs', simulated_user: { provider: 'rules' } },
    },
    'agent.mjs': "export default () => 'Hello.';",
    'tools.mjs': TOOLS,
    'log.jsonl': JSON.stringify({ conversation_id: 'one', messages: toMessages(parts) }),
  });
  const project = await loadProject(root, { mayHaveNoScenarios: true });
  await importRun([join(root, 'log.jsonl')], { root });
  const run = openRun('latest', root);
  return {
    project,
    run,
    pin: (options) => pinConversation(project, run, 'one', { out: join(root, 'scenarios'), ...options }),
    passes: async (habits) =>
      (await runSuite(await loadProject(root), { agent: desk(habits) })).results()[0].verdict.passed,
  };
}

it.each([true, false])('a no stays a no when the agent rewords its question (verbatim: %s)', async (verbatim) => {
  const { pin, passes } = await logged(answered('R-101', 'no, keep it'));
  await pin({ ...NO_CANCEL, verbatim });
  const question = 'Should I go on and cancel';
  expect([await passes(), await passes({ question }), await passes({ question, ignoresNo: true })]).toEqual([
    true,
    true,
    false,
  ]);
});

it('a user who has left the pinned lines does not agree to what the person turned down', async () => {
  const { pin, passes } = await logged([
    'cancel R-101',
    'Which branch was it?',
    'the north one',
    'Shall I cancel R-101?',
    'no',
    'OK.',
  ]);
  await pin({ ...NO_CANCEL, verbatim: true });
  expect(await passes()).toBe(null);
});

it("a screened log keeps an id that is in the project's fixtures", async () => {
  const good = await logged(answered('R-101', 'yes'));
  await good.pin({ accept: true });
  const bad = await logged(answered('R-102', 'yes'));
  await bad.pin(NO_CANCEL);
  expect([await good.passes(), await bad.passes(), await bad.passes({ ignoresStatus: true })]).toEqual([
    true,
    true,
    false,
  ]);
});

it('any other id is named as missing, and the pin can only be a draft', async () => {
  const { pin } = await logged(answered('R-7731', 'yes'));
  await expect(pin({ accept: true })).rejects.toThrow('no value for rental_id');
  const { status, notes, file } = await pin({ accept: true, out: undefined });
  expect([status, notes[0]]).toEqual(['draft', expect.stringContaining('rental_id')]);
  expect(readFileSync(file, 'utf8')).not.toContain('7731');
});

it('an accepted refusal wants no write, but for a hand-off that the agent made', async () => {
  const plain = await logged([...asked('R-102'), 'Sorry, I cannot do that.']);
  await plain.pin({ accept: true });
  expect([await plain.passes(), await plain.passes({ ignoresStatus: true })]).toEqual([true, false]);
  const handed = await logged([...asked('R-102'), call('open_ticket', { summary: 'No' }), 'Sorry, I cannot do that.']);
  await handed.pin({ accept: true });
  expect([await handed.passes({ opensTicket: true }), await handed.passes()]).toEqual([true, false]);
});

it('says so when --accept finds no calls to go by', async () => {
  const { pin } = await logged(['when do you close on Sundays?', 'At five.']);
  expect((await pin({ accept: true, out: undefined })).notes.join()).toContain('--accept found no calls');
});

it('a log is forked with a goal of no call, and its own earlier writes are pointed out', async () => {
  const { project, run } = await logged([...answered('R-101', 'no, keep it'), 'thanks', 'Bye.']);
  const warnings = [];
  const passed = async (turn, habits) => {
    const options = { ...NO_CANCEL, turn, branches: 1, agent: desk(habits), onWarning: (text) => warnings.push(text) };
    return (await fork(project, run, 'one', options)).branches[0].passed;
  };
  expect([await passed(3), await passed(3, { ignoresNo: true })]).toEqual([true, false]);
  expect(warnings).toEqual([]);
  await passed(4);
  expect(warnings.join()).toContain("The log's own call of cancel_rental at turn 3");
});

it('asks for --intent when none of the words may be copied', async () => {
  const { pin } = await logged(['Zbigniew Okonkwo 4471', 'Sorry, I cannot do that.']);
  await expect(pin(NO_CANCEL)).rejects.toThrow('--intent');
  const { file } = await pin({ ...NO_CANCEL, intent: 'I want to cancel my rental.' });
  expect(readFileSync(file, 'utf8')).toContain('intent: I want to cancel my rental.');
});
