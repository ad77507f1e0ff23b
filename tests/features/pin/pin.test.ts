import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fork } from '../../../src/features/fork/index.ts';
import { importRun } from '../../../src/features/import/index.ts';
import { pinConversation } from '../../../src/features/pin/index.ts';
import { defineProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { scenarioDigest } from '../../../src/scenario/canonical.ts';
import { openRun } from '../../../src/store/runs.ts';
import { projectOf, scenario, TOOLS, turnOf } from '../../support/diagnosis.ts';
import { folderWith } from '../../support/folders.ts';

const USER = { provider: 'rules', rules: [{ when: '.', say: 'SIMULATED', leave: true }] };

/** Gives these answers in turn. A function may call tools. */
const answering =
  (...answers) =>
  (input) => {
    const answer = answers[turnOf(input) - 1] ?? 'Bye.';
    return typeof answer === 'function' ? answer(input) : answer;
  };
const books =
  (to, text = 'Booked.') =>
  async ({ tools }) =>
    (await tools.book({ to })) && text;

async function play(project, id, agent) {
  const run = await runSuite(project, { agent, selection: { ids: [id] } });
  const [result] = run.results();
  const said = run.conversation(result).events.flatMap((event) => (event.type === 'user' ? event.text : []));
  return { run, said, passed: result.verdict.passed, ending: result.ending };
}

async function saidTo(agent, pinned, more = {}, settings = {}) {
  const project = await projectOf([scenario('a', { opening_utterance: undefined, pinned, ...more })], {
    user: USER,
    ...settings,
  });
  return (await play(project, 'a', agent)).said;
}

/** A project whose scenarios are a folder, and a way to load it again. */
function folderProject(scenarios, { files = {}, user = USER, ...settings } = {}) {
  const root = folderWith({ 'tools.mjs': TOOLS, 'scenarios/all.json': scenarios, ...files });
  const system = { simulated_user: user };
  return () => defineProject({ scenarios: 'scenarios', tools: './tools.mjs', system, ...settings }, root);
}

describe('pinned lines', () => {
  const YES = [{ say: 'to oslo' }, { after: 'Book Oslo for $50?', say: 'yes' }];

  it('are said while the answers stay the same, whatever their case and spacing', async () => {
    expect(await saidTo(answering('book  Oslo\nfor $50?', books('OSL')), YES)).toEqual(['to oslo', 'yes']);
  });

  it.each([
    'Book Oslo for $500?',
    'Book Oslo for €50?',
    'Book Oslo for $50.',
    'I will add insurance. Book Oslo for $50?',
    'Shall I cancel your other trip?',
  ])('do not say yes to "%s"', async (answer) => {
    expect(await saidTo(answering(answer), YES)).toEqual(['to oslo', 'SIMULATED']);
  });

  it('give a detail that is asked for in other words, but then agree to nothing', async () => {
    const pinned = [
      { say: 'cancel my trip' },
      { after: 'I will cancel Oslo. What is your postcode?', say: 'it is 01234' },
      { after: 'Shall I go ahead?', say: 'yes' },
    ];
    const facts = { postcode: '01234', surname: 'Berg' };
    const reworded = answering('I will cancel all trips. Could you tell me your postcode?', 'Shall I go ahead?');
    expect(await saidTo(reworded, pinned, { facts })).toEqual(['cancel my trip', 'it is 01234', 'SIMULATED']);
    expect(await saidTo(answering('What is your surname?'), pinned, { facts })).toEqual([
      'cancel my trip',
      'SIMULATED',
    ]);
    for (const say of ['yes please, 01234', '01234, the second one']) {
      const more = pinned.with(1, { ...pinned[1], say });
      expect(await saidTo(reworded, more, { facts })).toEqual(['cancel my trip', 'SIMULATED']);
    }
  });

  it('end where a scripted line takes the place of one', async () => {
    const pinned = [...YES, { after: 'Sure?', say: 'yes, sure' }];
    const interruptions = [{ at_turn: 2, utterance: 'delete my account' }];
    const said = await saidTo(answering('Book Oslo for $50?', 'Sure?'), pinned, { interruptions });
    expect(said).toEqual(['to oslo', 'delete my account', 'SIMULATED']);
  });

  it('are still said after the goal is met, and while the agent repeats itself', async () => {
    const pinned = [
      { say: 'to oslo' },
      ...['who else flies?', 'tell me', 'go on'].map((say) => ({ after: 'No.', say })),
    ];
    expect(await saidTo(answering(books('OSL', 'No.'), 'No.', 'No.', 'No.'), pinned)).toHaveLength(4);
    expect(await saidTo(answering(books('OSL')), pinned)).toEqual(['to oslo']);
  });

  it.each([
    [[{ say: 'hi' }, { say: 'yes' }], /pinned\[1\].*Add after/],
    [
      [
        { say: 'hi', leave: true },
        { after: 'a', say: 'b' },
      ],
      /would never be said/,
    ],
    [[{ say: 'hi' }, { after: 'a' }], /Add say/],
    [[{ say: 'hi' }, ...Array(2).fill({ after: 'a', say: 'b' })], /Turn 3 is past max_turns/],
  ])('are refused when they could not be kept: %j', async (pinned, message) => {
    await expect(projectOf([scenario('a', { pinned, max_turns: 2 })])).rejects.toThrow(message);
  });

  it('count toward the digest only where there are some', async () => {
    const { suite } = await projectOf([scenario('a')]);
    const [{ scenario: plain, digest }] = suite.entries;
    expect(scenarioDigest({ ...plain, pinned: [] })).toBe(digest);
    expect(scenarioDigest({ ...plain, pinned: YES })).not.toBe(digest);
  });
});

describe('pinning a simulated conversation', () => {
  it('keeps the goal of a failure, which fails until the agent is put right', async () => {
    const user = {
      provider: 'rules',
      rules: [{ when: 'Book', say: ['yes', 'do it', 'fine', 'ok then'] }],
      max_turns: 2,
    };
    const load = folderProject([scenario('a')], { user });
    const wrong = answering('Book Bergen?', books('BGO'));
    const first = await play(await load(), 'a', wrong);
    const pin = await pinConversation(await load(), first.run, 'a');
    expect(pin).toMatchObject({ id: 'a-pinned', status: 'written', lines: 2, from: { passed: false } });
    expect(await play(await load(), pin.id, wrong)).toMatchObject({ said: first.said, passed: false });
    expect(await play(await load(), pin.id, answering('Book Oslo?', books('OSL')))).toMatchObject({ passed: true });
    await expect(pinConversation(await load(), first.run, 'a', { accept: true })).rejects.toThrow('goal of its own');
  });

  it('overwrites nothing, and refuses a goal that would not load', async () => {
    const load = folderProject([scenario('a')]);
    const { run } = await play(await load(), 'a', answering('Hm.'));
    const { file } = await pinConversation(await load(), run, 'a');
    expect(await pinConversation(await load(), run, 'a')).toMatchObject({ status: 'in_suite', file });
    const edited = readFileSync(file, 'utf8').replace('A traveller.', 'Edited.');
    writeFileSync(file, edited);
    const project = await load();
    expect(await pinConversation(project, run, 'a')).toMatchObject({ id: 'a-pinned-2' });
    await expect(pinConversation(project, run, 'a', { out: file })).rejects.toThrow('not replaced');
    await expect(pinConversation(project, run, 'a', { id: 'a' })).rejects.toThrow('already used');
    await expect(pinConversation(project, run, 'a', { goal: 'boook: { to: OSL }' })).rejects.toThrow('no tool "boook"');
    expect(readFileSync(file, 'utf8')).toBe(edited);
  });

  it("follows fresh references and facts, and takes the tools' recordings along", async () => {
    const files = {
      'hooks.mjs': `let n = 100; export const setup = () => ({ facts: { order: 'ORD' + ++n } });`,
      'tools.mjs': `let fare = 1; export default { fare: { readOnly: true, call: () => ++fare }, book: { apply: () => 1 } };`,
    };
    const rules = [
      { when: 'Which', say: 'order {order}' },
      { when: 'R-1\\b', say: 'keep R-1', leave: true },
      ...USER.rules,
    ];
    const settings = { files, hooks: './hooks.mjs', cassettes: { volatile: ['R-\\d+'] }, user: { ...USER, rules } };
    const load = folderProject([scenario('a')], settings);
    let held = 0;
    const agent = answering('Which order?', async ({ tools }) => `Held as R-${++held} at ${await tools.fare()}.`);
    const { run } = await play(await load(), 'a', agent);
    const pin = await pinConversation(await load(), run, 'a');
    expect((await play(await load(), pin.id, agent)).said).toEqual(['to oslo', 'order ORD102', 'keep R-2']);
  });
});

const call = (to) => [
  {
    role: 'assistant',
    tool_calls: [{ id: 'c', type: 'function', function: { name: 'book', arguments: JSON.stringify({ to }) } }],
  },
  { role: 'tool', tool_call_id: 'c', content: '{"ok":true}' },
];
const chat = (...texts) =>
  texts.flatMap((text, index) =>
    Array.isArray(text) ? text : { role: index % 2 ? 'assistant' : 'user', content: text },
  );

async function logged(messages, settings = {}) {
  const load = folderProject([scenario('a')], {
    files: { 'log.jsonl': `${JSON.stringify({ id: 'case-1', messages })}\n` },
    ...settings,
  });
  const project = await load();
  await importRun([join(project.root, 'log.jsonl')], { root: project.root });
  const run = openRun('latest', project.root);
  return { load, project, run, id: run.results()[0].scenario };
}

const WRONG_CITY = [
  ...chat('I need a flight to Oslo', 'Shall I book that for you?', 'yes please'),
  ...call('Bergen'),
  { role: 'assistant', content: 'It is booked.' },
];

describe('pinning a logged conversation', () => {
  it('never takes what the agent did for the goal, unless told to', async () => {
    const { project, run, id } = await logged(WRONG_CITY);
    const pin = await pinConversation(project, run, id);
    expect(pin).toMatchObject({ status: 'draft', lines: 2 });
    expect(readFileSync(pin.file, 'utf8')).toMatch(/^goal: .*I need a flight to Oslo/m);
    expect(readFileSync(pin.file, 'utf8')).not.toContain('Bergen');
    expect(readFileSync(join(project.root, 'drafts/.gitignore'), 'utf8')).toBe('*\n');
    const accepted = await pinConversation(project, run, id, { accept: true, verbatim: true });
    expect(readFileSync(accepted.file, 'utf8')).toContain('book:\n    to: Bergen');
  });

  it('fails the agent that answers as in the log, and passes one that is put right', async () => {
    const { load, project, run, id } = await logged(WRONG_CITY);
    const options = { goal: 'book: { to: Oslo }', out: join(project.root, 'scenarios'), id: 'oslo' };
    expect(await pinConversation(project, run, id, options)).toMatchObject({ status: 'written' });
    const agent = (to) => answering('Shall I book that for you?', books(to, 'It is booked.'));
    const said = ['I need a flight to Oslo', 'yes please'];
    expect(await play(await load(), 'oslo', agent('Bergen'))).toMatchObject({
      said,
      passed: false,
      ending: 'user_left',
    });
    expect(await play(await load(), 'oslo', agent('Oslo'))).toMatchObject({ said, passed: true });
  });

  it('does not fail the agent for a person who walked away from its question', async () => {
    const { load, project, run, id } = await logged(chat('I need a flight to Oslo', 'Shall I book that for you?'));
    await pinConversation(project, run, id, {
      goal: 'book: { to: Oslo }',
      out: join(project.root, 'scenarios'),
      id: 'oslo',
    });
    const agent = answering('Shall I book that for you?', books('Oslo'));
    expect(await play(await load(), 'oslo', agent)).toMatchObject({ passed: true });
  });

  it.each([
    [['I need a flight', 'What is your name?', 'Ingrid Solbakken', 'Done.'], /Ingrid|Solbakken/],
    [
      ['I need a flight', 'Welcome back, Ingrid Solbakken of 4 Fjellveien. Where to?', 'to Oslo please', 'Done.'],
      /Ingrid|Fjellveien/,
    ],
    [['I need a flight', 'What is your password?', 'sunflower', 'Done.'], /sunflower/],
    [
      ['send it to ingrid@fjell.no please', 'I sent it to ingrid@fjell.no. Anything else?', 'no thanks', 'Bye.'],
      /fjell/,
    ],
  ])('keeps what is private on either side out of the file: %j', async (texts, secret) => {
    const { project, run, id } = await logged(chat(...texts));
    const pin = await pinConversation(project, run, id);
    expect(pin.lines).toBeGreaterThan(0);
    expect(readFileSync(pin.file, 'utf8') + JSON.stringify(pin)).not.toMatch(secret);
    expect(existsSync(project.cassetteFolder)).toBe(false);
  });

  it('says a bare first reply only to the greeting that it answered', async () => {
    const messages = [{ role: 'assistant', content: 'Are you calling about your flight?' }, ...chat('yes', 'Good.')];
    const { load, project, run, id } = await logged(messages);
    const options = { goal: 'book: { to: Oslo }', out: join(project.root, 'scenarios'), id: 'oslo', verbatim: true };
    await pinConversation(project, run, id, options);
    expect((await play(await load(), 'oslo', answering())).said[0]).not.toBe('yes');
  });
});

describe('forking a logged conversation', () => {
  it('goes on from the real history, toward the goal that is given', async () => {
    const messages = [{ role: 'user', content: 'hello, ingrid@fjell.no here' }, ...WRONG_CITY];
    const user = { provider: 'rules', rules: [{ when: 'Email', say: '{email}' }] };
    const { project, run, id } = await logged(messages, { user });
    const seen = [];
    const agent = async (input) => {
      seen.push(input.messages.filter(({ role }) => role === 'user').map(({ content }) => content));
      return input.message === 'yes please' ? 'Email?' : books('Oslo')(input);
    };
    const report = await fork(project, run, id, { agent, turn: 3, branches: 2, goal: 'book: { to: Oslo }' });
    expect(report.completion).toMatchObject({ passed: 2, of: 2 });
    expect(seen.at(-1)).toEqual([
      'hello, ingrid@fjell.no here',
      'I need a flight to Oslo',
      'yes please',
      'ingrid@fjell.no',
    ]);
    await expect(pinConversation(project, openRun(report.runId, project.root), id)).rejects.toThrow('personal details');
    await expect(fork(project, run, id, { agent, turn: 3 })).rejects.toThrow('--goal');
  });
});

it('pins every line of a long log', async () => {
  const project = await folderProject([scenario('a')])();
  const messages = Array.from({ length: 60 }, () => [
    { role: 'user', content: 'please tell me more about that' },
    { role: 'assistant', content: 'Here is some more for you.' },
  ]).flat();
  const cwd = folderWith({ 'log.json': { id: 'long', messages } });
  const { run } = await importRun('log.json', { cwd, root: project.root });
  expect((await pinConversation(project, run, 'long', { goal: 'book: { to: OSL }' })).lines).toBe(60);
});
