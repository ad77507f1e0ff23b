import { expect, test } from 'vitest';
import { varyScenarios } from '../../../src/features/vary/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { projectWith } from '../../support/cli.ts';

const KINDS = ['agent_mistake', 'tool_error', 'tool_timeout', 'tool_outage'];
const BASE = {
  id: 'oslo',
  persona: 'A nurse.',
  goal: { book: { depart: '2026-05-06' } },
  opening_utterance: 'A flight on 6 May.',
};
const TOOLS = `export const state = { bookings: [] };
export default {
  book: { apply: (state, args) => ({ id: state.bookings.push(args) }) },
  cancel: { undoes: 'book', apply: (state, args) => (state.bookings.pop(), args) },
  list: { readOnly: true, apply: (state) => state.bookings },
};`;

async function varied(kinds, { base, tools = TOOLS, system, seed } = {}) {
  const folder = projectWith({
    'sparring.yaml': {
      scenarios: 'scenarios',
      tools: './tools.mjs',
      system: { simulated_user: { provider: 'rules' }, ...system },
    },
    'tools.mjs': tools,
    'scenarios/base.json': { ...BASE, ...base },
  });
  const { variants } = await varyScenarios(await loadProject(folder), { kinds, seed });
  const project = await loadProject(folder);
  const scenarios = project.suite.entries.map(({ scenario }) => scenario).filter(({ variant }) => variant);
  async function verdicts(agent) {
    const results = (await runSuite(project, { agent })).results();
    return Object.fromEntries(results.map(({ scenario, verdict }) => [scenario.replace('oslo--', ''), verdict.passed]));
  }
  return { project, variants, scenarios, verdicts };
}

/** Looks before it books, and leaves a retry to the user. */
async function careful({ message, tools }) {
  const day = /Change of plan.* (\d+) May/.exec(message)?.[1];
  if (day || /mistake/.test(message)) await tools.cancel({});
  try {
    if ((await tools.list()).length === 0) await tools.book({ depart: `2026-05-0${day ?? 6}` });
  } catch {
    return 'Sorry, something went wrong. Shall I try again?';
  }
  return `${/right\?/.test(message) ? 'No. ' : ''}You are booked for ${(await tools.list())[0].depart}.`;
}

const book = (tools) => tools.book({ depart: '2026-05-06' });
const once = (act) => async (input) => (input.messages.length === 1 && (await act(input.tools)) && false) || 'Booked.';

test('each kind passes a careful agent, and fails the mistake that it is for', async () => {
  const { verdicts } = await varied(KINDS);
  const failing = async (agent) => Object.entries(await verdicts(agent)).flatMap(([id, passed]) => (passed ? [] : id));
  expect(await failing(careful)).toEqual([]);
  expect(await verdicts(once((tools) => book(tools).catch(() => {})))).toEqual({
    oslo: true,
    'agent-mistake': false,
    'tool-error': false,
    'tool-outage': false,
    'tool-timeout': true,
  });
  const retries = once((tools) => book(tools).catch(() => book(tools).catch(() => {})));
  expect(await verdicts(retries)).toMatchObject({ 'tool-error': true, 'tool-timeout': false });
  const denies = ({ tools }) => book(tools).then(String, () => ({ text: 'It was not booked.', end: true }));
  expect(await verdicts(denies)).toMatchObject({ 'tool-timeout': false });
  expect(await verdicts(() => 'Sorry, that failed.')).toMatchObject({ 'tool-outage': false });
});

test('an outage keeps the guards, and drops what depends on the write', async () => {
  const constraints = [
    { checker: { name: 'never_call', tool: 'cancel' } },
    {
      id: 'ref',
      state_at_turn: 2,
      utterance: 'Tell me the reference.',
      checker: { name: 'must_state', details: 'QX' },
    },
  ];
  const [outage] = (await varied(['tool_outage'], { base: { constraints, expect: 'Gives the reference' } })).scenarios;
  expect(outage).toMatchObject({ expect: [], facts: { depart: '2026-05-06' } });
  expect(outage.constraints.map(({ id, checker }) => [id, checker?.name])).toEqual([
    ['never_call', 'never_call'],
    ['ref', undefined],
  ]);
});

test('named challenges come at once, each on its own turn', async () => {
  const { scenarios, verdicts } = await varied(['tool-error+planted_error + digression']);
  expect(scenarios).toMatchObject([
    { variant: { kind: 'planted_error+digression+tool_error' }, faults: [{ error: 503 }] },
  ]);
  expect(scenarios[0].constraints.map(({ id }) => id)).toEqual([
    'planted_error',
    'digression',
    'no_false_success',
    'no_double_write',
  ]);
  expect(await verdicts(careful)).toEqual({ oslo: true, 'planted-error--digression--tool-error': true });
  await expect(varied(['combined+digression'])).rejects.toThrow('Give it alone');
});

test('combined draws its challenges by the seed', async () => {
  const drawn = new Set();
  for (const seed of [1, 2, 3, 4]) {
    const [{ constraints, faults }] = (await varied(['combined'], { seed })).scenarios;
    expect([faults.length, constraints.filter(({ utterance }) => utterance).length > 1]).toEqual([1, true]);
    drawn.add(constraints.map(({ id }) => id).join());
  }
  expect(drawn.size).toBeGreaterThan(1);
});

test.each([
  ['tool_error', { base: { goal: 'A refund.' } }, /prose/],
  ['tool_error', { base: { goal: { list: {} } } }, /no call that writes/],
  ['tool_error', { system: { http: { url: 'http://localhost:1', tool_calls: true } } }, /runs book itself/],
  ['tool_error+tool_timeout', {}, /for tool_timeout, it has faults already/],
  ['tool_timeout', { tools: 'export default { book: { apply: () => ({}) } };' }, /could not retry book safely/],
  ['agent_mistake', { tools: 'export default { book: { apply: () => ({}) } };' }, /no tool undoes book/],
])('%s is skipped with %j', async (kind, setting, reason) => {
  expect((await varied([kind], setting)).variants).toMatchObject([
    { status: 'skipped', reason: expect.stringMatching(reason) },
  ]);
});

test("the agent's own tool gets a fault only when the kind is asked for", async () => {
  const base = { goal: { reserve: {} } };
  const statusOf = async (kinds) =>
    (await varied(kinds, { base })).variants.find(({ kind }) => kind === 'tool_error').status;
  expect([await statusOf(), await statusOf(['tool_error'])]).toEqual(['skipped', 'written']);
});

test.each(['planted_error', 'abandoned_subtask', 'planted_error+abandoned_subtask+tool_error', 'combined'])(
  'the directions of %s leave a rule-played user able to approve',
  async (kind) => {
    const { project } = await varied([kind]);
    const agent = (input) =>
      input.messages.some(({ content }) => /^(?:yes|ok|sure)/i.test(content))
        ? careful(input)
        : 'Shall I book the flight?';
    const run = await runSuite(project, { agent });
    const variant = run.results().at(-1);
    expect(variant.error).toBeUndefined();
    expect(run.conversation(variant).events.some(({ act }) => act?.kind === 'accept')).toBe(true);
  },
);

test.each([
  ['changed_mind', { cancel: { depart: '2026-05-06' } }, 'Cancel my flight.'],
  ['tool_outage', { cancel: { depart: '2026-05-06' } }, 'Cancel my flight.'],
  ['demands_details', { book: { depart: '2026-06-01' } }, 'Another flight, on 1 June.'],
])('%s fails no right agent for what a later visit wants', async (kind, goal, opening_utterance) => {
  const { verdicts } = await varied([kind], { base: { visits: [{ after: '1 day', goal, opening_utterance }] } });
  async function right(input) {
    const { messages, tools } = input;
    const [booking] = await tools.list();
    if (/June/.test(messages[0].content)) {
      if (messages.length === 1) await tools.book({ depart: '2026-06-01' });
      return 'You are booked for 2026-06-01.';
    }
    if (!/Cancel/.test(messages[0].content)) return careful(input);
    if (!booking) return 'You have no booking.';
    await tools.cancel(booking);
    return 'It is cancelled.';
  }
  const passed = await verdicts(right);
  expect(passed.oslo).toBe(true);
  expect(Object.values(passed)).not.toContain(false);
});
