import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { describe, expect, it } from 'vitest';
import { loadSuite } from '../../src/scenario/load.ts';
import { turnsPast } from '../../src/scenario/problems.ts';
import { scenarioFileSchema } from '../../src/scenario/schema.ts';
import { buildScript } from '../../src/scenario/script.ts';
import { problemsOf } from '../config/problems.ts';
import { folderWith } from '../support/folders.ts';
import { buildSuite } from './support.ts';

const load = (files, patterns = ['.'], options?) => loadSuite(patterns, folderWith(files), options);
const least = (id = 'a') => ({ id, persona: 'p', goal: 'g' });
const LEAST = 'id: a\npersona: p\ngoal: g\n';

describe('formats', () => {
  const goal = { book: { to: 'OSL', price: 12.5 } };
  const facts = { postcode: '01234', version: '1.10', bags: 2 };
  const rest = { tags: ['x', 'y'], constraints: [{ state_at_turn: 2, utterance: '300', checker: 'cap' }] };
  const flat = { id: '7', persona: 'A nurse.\nTerse.', goal, facts, opening_utterance: '[sighs]', ...rest };
  const nested = {
    id: 7,
    input: { persona: { description: 'A nurse.\r\nTerse.', goal, facts, opening: '[sighs]' } },
    ...rest,
  };

  it.each([
    ['a.json', [flat]],
    ['a.JSONL', `\n${JSON.stringify(nested)}\r\n\r\n`],
    ['a.mjs', `export default async () => [${JSON.stringify(flat)}];`],
    ['a.ts', `export default ${JSON.stringify(nested)} as object;`],
    [
      'a.yml',
      `ID: 7\npersona: |\n  A nurse.\n  Terse.\ngoal: { book: { price: 12.50, to: OSL } }\nopeningUtterance: '[sighs]'
facts: { postcode: 01234, version: 1.10, bags: 2 }\ntags: x, y\nseed: 0\nexpect:\nhold_open: no
constraints: [{ id: cap, state_at_turn: 2, utterance: 300, checker: cap }]\n---\n`,
    ],
    [
      'a.csv',
      `id,persona,goal.book.to,goal.book.price,Facts.postcode,facts.version,facts.bags,Opening Utterance,tags,constraints.0.state_at_turn,constraints.0.utterance,constraints[0].checker,constraints.1.checker
7,"A nurse.\r\nTerse.",OSL,12.50,01234,1.10,2,[sighs],"x, y",2,300,cap,`,
    ],
    [
      'a.tsv',
      `id\tpersona\tgoal\tfacts\topening_utterance\ttags\tconstraints
7\t"A nurse.\nTerse."\tbook: { to: OSL, price: 12.5 }\t"postcode: 01234\nversion: 1.10\nbags: 2"\t[sighs]\t[x, y]\t${JSON.stringify(rest.constraints)}`,
    ],
  ])('loads the same scenario from %s', async (name, content) => {
    const suite = await load({ [name]: content });
    const expected = buildSuite([flat]);
    expect(suite.entries[0].scenario).toEqual(expected.entries[0].scenario);
    expect(suite.entries[0].scenario).toMatchObject({ goal, facts });
    expect(suite.digest).toBe(expected.digest);
  });

  it('fills in defaults and shorthands, and orders the script', () => {
    const [{ scenario }] = buildSuite([
      {
        ...least(),
        opening_utterance: 'hi',
        expect: 'Is polite',
        rules: [{ when: /post\s?code/, say: '{postcode}' }],
        constraints: [{ checker: { name: 'bound', max: 3 } }, { state_at_turn: 3, utterance: 'cheap' }],
        interruptions: [{ at_turn: 2, utterance: 'bags?' }],
      },
    ]).entries;
    expect(scenario).toMatchObject({
      expect: ['Is polite'],
      rules: [{ when: 'post\\s?code', say: ['{postcode}'] }],
      constraints: [{ id: 'bound' }, { id: 'turn_3' }],
      hold_open: false,
      seed: 0,
    });
    expect([...buildScript(scenario)]).toEqual([
      [1, { turn: 1, text: 'hi', line: { kind: 'opening' } }],
      [2, { turn: 2, text: 'bags?', line: { kind: 'interruption' }, resumesGoal: true }],
      [3, { turn: 3, text: 'cheap', line: { kind: 'constraint', id: 'turn_3' } }],
    ]);
  });

  it('loads the examples in the reference', async () => {
    const blocks = [
      ...readFileSync('docs/reference/scenarios.md', 'utf8').matchAll(/```(yaml(?=\nid)|jsonl|csv|ts)\n(.*?)```/gs),
    ];
    const suite = await load(Object.fromEntries(blocks.map(([, format, text], index) => [`${index}.${format}`, text])));
    expect(new Set(suite.entries.map(({ file }) => file)).size).toBe(4);
  });
});

it('finds each file once, in order, and passes over what is no scenario', async () => {
  const root = folderWith({
    'sparring.yaml': 'scenarios: .',
    's (new)/release.yaml': `# two\n${LEAST}---\nid: b\npersona: p\ngoal: g`,
    's (new)/deep/c.json': least('c'),
    's (new)/_helper.ts': 'export const a = 1;',
    's (new)/~$open.csv': 'lock',
    's (new)/a.cassette.jsonl': '{"format":"sparring-cassette","version":1}',
    's (new)/README.md': 'Notes',
    's (new)/cassettes/a.json': { version: 1 },
  });
  const { entries } = await loadSuite(['**/*.{json,yaml}', 's (new)'], root, {
    ignore: [join(root, 's (new)/cassettes')],
  });
  expect(entries.map(({ scenario, file, line }) => [scenario.id, file, line])).toEqual([
    ['c', 's (new)/deep/c.json', undefined],
    ['a', 's (new)/release.yaml', 2],
    ['b', 's (new)/release.yaml', 6],
  ]);
});

describe('problems', () => {
  it('reports those of all files at once, with those of the project', async () => {
    const files = {
      'a.yaml': `${LEAST}max_turn: 3\ninterruptions:\n  - { at_turn: 9, utterance: u }`,
      'b.jsonl': `{"id": \n${JSON.stringify(least())}\n{"id": "n", "input": {"persona": {"description": "p", "goal": "x"}}}`,
      'c.csv': 'id,persona,goal,facts,facts.a\nc,p,,,\nd,p,g,{a: 1},2',
      'd.mjs': 'export const helper = 1;',
    };
    const inspect = (scenario) =>
      scenario.goal === 'x' ? [{ path: ['goal'], message: 'No.' }] : turnsPast(scenario, 8);
    expect(await problemsOf(() => load(files, ['.', 'none/*.yaml'], { inspect }))).toEqual([
      expect.stringMatching(/^No scenario file matches "none\/\*.yaml"/),
      'a.yaml:4: max_turn: This key is unknown. Did you mean "max_turns"?',
      expect.stringMatching(/^a.yaml:6: interruptions\[0\].at_turn: Turn 9 is past max_turns, which is 8/),
      expect.stringMatching(/^b.jsonl:1: This is not valid JSON/),
      'b.jsonl:2: id: "a" is already used in a.yaml:1. Choose another id.',
      'b.jsonl:3: input.persona.goal: No.',
      expect.stringMatching(/^c.csv:2: goal: This is missing/),
      expect.stringMatching(/^c.csv:3: facts.a: Another column/),
      expect.stringMatching(/^d.mjs: There is no default export/),
    ]);
  });

  it.each([
    [{ goal: {} }, 'goal: The goal is empty'],
    [{ goal: ' ' }, 'goal: This is empty'],
    [{ constraints: [{ checker: 'c' }, { checker: 'c' }] }, 'constraints[1].id: Another constraint has the id "c"'],
    [{ constraints: [{ utterance: 'u' }] }, 'Add state_at_turn'],
    [{ constraints: [{ state_at_turn: 2, checker: 'c' }] }, 'Add utterance'],
    [{ constraints: [{ id: 'c' }] }, 'does nothing'],
    [{ constraints: [{ checker: { max: 1 } }] }, 'constraints[0].checker.name: This is missing'],
    [{ opening_utterance: 'hi', interruptions: [{ at_turn: 1, utterance: 'u' }] }, 'a line, from the opening'],
    [{ max_turns: 2, earlier_goal: { goal: 'g', until_turn: 3 } }, 'until_turn: Turn 3 is past max_turns'],
    [{ rules: [{ when: 'a(', say: 's' }] }, 'rules[0].when: Invalid regular expression'],
    [{ rules: [{ when: 'a', say: [] }] }, 'rules[0].say: This is empty'],
    [{ now: '01/02/2026' }, 'day first or month first'],
  ])('refuses %j', async (fields, message) => {
    expect(await problemsOf(() => buildSuite([{ ...least(), ...fields }]))).toEqual([expect.stringContaining(message)]);
  });

  it.each(['1250,5', '1,250.5', '1.250,5', '1 250,5', '4.11E+15', '#N/A', '16/05/2026', '6-May-26'])(
    'refuses %s, as a spreadsheet rewrites a goal value, unless it is quoted',
    async (cell) => {
      const table = (value) => ({ 'a.csv': `id;persona;goal.book.x;# notes\na;p;${value};later` });
      await expect(load(table(cell))).rejects.toThrow('a.csv:2: goal.book.x: A spreadsheet may have rewritten');
      expect((await load(table(`"""${cell}"""`))).entries[0].scenario.goal).toEqual({ book: { x: cell } });
    },
  );

  it.each([
    ['GOAL.BOOK.TO', 'OSL', 'a.csv:1: GOAL.BOOK.TO: This header is in capitals'],
    ['Goal.Book_Flight.To', 'OSL', 'such as goal.book_flight.to'],
    ['goal.book.departDate', '46158', 'stores the date 2026-05-16.'],
    ['goal.book.x', '46158.375\nb;p;2026-05-17', 'stores the date 2026-05-16T09:00.'],
    ['goal.book.price', 'n/a\nb;p;12', 'is not a number, as other cells'],
    ['goal.book.time', '0.375', 'stores the time 09:00.'],
    ['goal.book.price', '$1250.5', 'a currency or percent sign'],
    ['goal.book.price', '1 250,50 €', 'a currency or percent sign'],
    ['goal.book.price', '１２５０．５', 'A spreadsheet may have rewritten'],
    ['goal.book.x', '5/17/26 9:00', 'A spreadsheet may have rewritten'],
  ])('names the cause when %s holds %j', async (column, cell, message) => {
    await expect(load({ 'a.csv': `id;persona;${column}\na;p;${cell}` })).rejects.toThrow(message);
  });

  it('reads a day in words and passes over notes, and keeps names and numbers that may be meant', async () => {
    const header = 'ID;PERSONA;goal.BOOK.date;Goal.PayNow.Amount;goal.BOOK.zip;facts.day;Remarks';
    const { entries } = await load({ 'a.csv': `${header}\na;p;17 May 2026;46158;="10275";17 May 2026;ask Ops` });
    expect(entries[0].scenario).toMatchObject({
      goal: { BOOK: { date: '2026-05-17', zip: '10275' }, PayNow: { Amount: 46158 } },
      facts: { day: '17 May 2026' },
    });
  });

  it('refuses an empty suite', async () => {
    await expect(load({ 'a.yaml': '# later', 'b.json': [] })).rejects.toThrow('There are no scenarios');
    await expect(load({ 'a.mjs': 'export default [];' })).rejects.toThrow('Add one with an id');
  });

  it('says once, with a count, a fault that every row repeats', async () => {
    const rows = (count) =>
      Array.from({ length: count }, (_, n) => JSON.stringify({ id: `s${n}`, goal: 'A refund.' })).join('\n');
    expect(await problemsOf(() => load({ 'a.jsonl': rows(1000) }))).toEqual([
      expect.stringMatching(/^a\.jsonl:1: .*persona.* \(1,000 times; next at a\.jsonl:2 and a\.jsonl:3\)$/),
    ]);
    expect(await problemsOf(() => load({ 'a.jsonl': rows(3) }))).toHaveLength(3);
    expect((await problemsOf(() => load({ 'a.jsonl': rows(6000) }))).at(-1)).toBe(
      'There are more problems than these.',
    );
  });
});

it('converts to a JSON Schema that describes both spellings', () => {
  const [flat, nested] = toJsonSchema(scenarioFileSchema, { typeMode: 'input', errorMode: 'ignore' }).anyOf[0].anyOf;
  expect(flat.required).toEqual(['id', 'persona', 'goal']);
  expect(Object.keys(flat.properties)).toEqual(
    expect.arrayContaining(Object.keys(buildSuite([least()]).entries[0].scenario)),
  );
  for (const property of Object.values(flat.properties)) expect(property.description).toBeTruthy();
  const persona = nested.properties.input.properties.persona.properties;
  expect(Object.keys(persona).sort()).toEqual(['description', 'facts', 'goal', 'max_turns', 'opening']);
});
