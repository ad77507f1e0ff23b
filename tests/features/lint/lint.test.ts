import { stripVTControlCharacters } from 'node:util';
import { expect, it } from 'vitest';
import { lintScenarios } from '../../../src/features/lint/index.ts';
import { renderLint } from '../../../src/features/lint/render.ts';
import { wordingProblems } from '../../../src/features/lint/wording.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { CHATTY, projectOf, scenario, TOOLS, turnOf } from '../../support/diagnosis.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';

const brief = ({ findings }) => findings.map(({ severity, rule, scenario }) => `${severity} ${rule} ${scenario}`);
const books = ({ tools }) => tools.book({ to: 'OSL' }).then(() => 'Booked.');

it('reports load errors beside all other findings, each at its line', async () => {
  const root = folderWith({
    'sparring.yaml': { scenarios: '.', tools: './tools.mjs', system: { agent: './agent.mjs', simulated_user: CHATTY } },
    'tools.mjs': TOOLS,
    'agent.mjs': 'export default () => { globalThis.agentWasCalled = true; };',
    'trips.yaml': `- id: rotten
  persona: A traveller.
  opening_utterance: to oslo next Tuesday
  goal:
    books: { to: OSL }
    book:
      destination: OSL
  constraints:
    - { id: cap, checker: nope }
- id: nested
  input:
    persona:
      description: A traveller.
      goal: Feels looked after.
- { id: first, persona: A nurse., opening_utterance: Hi!, goal: { book: {} } }
- { id: again, persona: a  nurse, opening_utterance: hi, goal: { book: {} }, tags: [x] }
- { id: reseeded, persona: A nurse., opening_utterance: Hi!, goal: { book: {} }, seed: 2 }
`,
  });
  const { findings, errors } = await lintScenarios(root);
  expect(findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`)).toEqual([
    'trips.yaml:5 unknown_tool',
    'trips.yaml:9 invalid',
    'trips.yaml:3 relative_date',
    'trips.yaml:7 unknown_argument',
    'trips.yaml:12 generated_opening',
    'trips.yaml:14 undecidable_goal',
    'trips.yaml:16 duplicate',
  ]);
  expect(errors).toBe(2);
  expect(globalThis.agentWasCalled).toBeUndefined();
  await expect(lintScenarios(folderWith())).rejects.toThrow('There is no sparring.yaml');
});

it("learns the agent's own tools, results' fields and unreached lines from the last run", async () => {
  const project = await projectOf([
    scenario('own', { goal: { refund: { order: 1 }, wipe: [] }, max_turns: 1 }),
    scenario('result', { goal: { book: { reference: 1, seat: '1A' } }, max_turns: 1 }),
    scenario('quick', { interruptions: [{ at_turn: 5, utterance: 'bags?' }] }),
  ]);
  expect(brief(await lintScenarios(project))).toEqual([
    ...Array(2).fill('error unknown_tool own'),
    ...Array(2).fill('warning unknown_argument result'),
  ]);
  const agent = async (input) => ({ text: await books(input), toolCalls: [{ name: 'refund', args: { order: 1 } }] });
  await runSuite(project, { agent });
  const report = await lintScenarios(project);
  expect(brief(report)).toEqual(['error unknown_argument result', 'warning unreached_line quick']);
  expect(report.findings.map(({ field }) => field)).toEqual(['goal.book.seat', 'interruptions[0]']);
});

it('finds stale, orphaned and damaged cassettes', async () => {
  const { url } = await startModel(() => 'the early flight please');
  const user = { provider: 'openai_compatible', base_url: url, model: 'small' };
  const project = await projectOf(
    ['edited', 'kept', 'removed'].map((id) => scenario(id, { persona: id })),
    { user },
  );
  await runSuite(project, { agent: (input) => (turnOf(input) === 2 ? books(input) : 'Which one?') });
  expect(brief(await lintScenarios(project))).toEqual([]);
  project.suite.entries[0].scenario.persona = 'Someone else.';
  project.suite.entries.pop();
  writeFiles(project.cassetteFolder, { 'torn.cassette.jsonl': '<<<<<<< HEAD' });
  expect(brief(await lintScenarios(project))).toEqual([
    'error invalid undefined',
    'warning stale_recordings edited',
    'warning unused_recordings undefined',
  ]);
});

it.each([
  ['fly tomorrow', true],
  ['in two weeks', true],
  ['back on Friday', true],
  ['bought it 3 days ago', true],
  ['on Friday 8 May', false],
  ['on Friday, May 8', false],
  ['the last Friday of May', false],
  ['the next flight', false],
])('takes "%s" for a relative date: %s', (opening_utterance, isRelative) => {
  const written = scenario('a', { opening_utterance, facts: {}, constraints: [], interruptions: [], rules: [] });
  expect(wordingProblems(written, false)).toHaveLength(Number(isRelative));
  expect(wordingProblems(written, true)).toEqual([]);
});

it.each([
  ['a shared anchor', 4, 2],
  ['more than fit', 14, 3],
])('accounts in print for every finding that it counts: %s', async (_name, anchors, uses) => {
  const rows = Array.from({ length: anchors * uses }, (_, at) => {
    const anchor = Math.floor(at / uses);
    const goal = at % uses === 0 ? `&g${anchor} { gone${anchor}: {} }` : `*g${anchor}`;
    return `- { id: s${at}, persona: P${at}., opening_utterance: Hi, goal: ${goal} }`;
  });
  const root = folderWith({
    'sparring.yaml': {
      scenarios: 'trips.yaml',
      tools: './tools.mjs',
      system: { agent: './agent.mjs', simulated_user: CHATTY },
    },
    'tools.mjs': TOOLS,
    'agent.mjs': 'export default () => "";',
    'trips.yaml': rows.join('\n'),
  });
  const report = await lintScenarios(root);
  const text = stripVTControlCharacters(renderLint(report));
  const counts = [...text.matchAll(/: (?:(\d+) )?errors?: |And (\d+) more unknown_tool errors; --json/g)];
  expect(report.errors).toBe(anchors * uses);
  expect(counts.reduce((total, [, shown, hidden]) => total + Number(shown ?? hidden ?? 1), 0)).toBe(report.errors);
  expect(text).toContain(`trips.yaml:1: ${uses} errors: s0, s1`);
});
