import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { deriveScenarios } from '../../../src/features/derive/index.ts';
import { importRun } from '../../../src/features/import/index.ts';
import { modelUser } from '../../support/engine.ts';
import { folderWith } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';
import { agent, jsonLines, user } from '../import/support.ts';

const call = (name, args, result = {}) => [
  {
    role: 'assistant',
    tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: 'tool', tool_call_id: name, content: JSON.stringify(result) },
];

/** `all` is the draft's text and all that is reported of it, less digests and the temporary folder. */
async function draftOf(conversation, files = {}, options = {}) {
  const root = folderWith({ 'log.jsonl': jsonLines([conversation]), ...files });
  const { run } = await importRun('log.jsonl', { cwd: root, root });
  const [entry] = (await deriveScenarios(run, options)).drafts;
  const text = readFileSync(entry.file, 'utf8');
  const all = (text + JSON.stringify(entry))
    .replaceAll(root, '')
    .replaceAll(run.id, '')
    .replaceAll(entry.id.slice(-6), '');
  return { all, draft: parse(text) };
}

test.each([
  ['', 'I am Margarethe Oyelaran and I want a refund', /margarethe|oyelaran/i],
  ['', 'hi this is mark young, my order is late', /mark|young/],
  ['', 'Rose here. My order is late.', /Rose/],
  ['', 'my order is late. river sparrow', /sparrow/],
  ['', 'send 20 dollars to bill', /bill/],
  ['', 'deliver it to 14 orchard close tomorrow', /orchard/],
  ['', 'I was born on 3 March and cannot log in', /March/],
  ['', 'refund DE89 3704 0044 0532 0130 00', /3704/],
  ['', 'my password is sunshine', /sunshine/],
  ['', 'I forgot my password. It was dragon.', /dragon/],
  ['', 'welcome is my password', /welcome/],
  ['', 'change my pin to 4821', /4821/],
  ['', 'it is 078-05-1120, or four eight two one', /078|four/],
  ['', 'Ich heiße Jürgen Vogel, Hauptstraße 5', /Vogel|Haupt/],
  ['', '田中太郎です。暗証番号は4821です', /田中|4821/],
  ['', 'Меня зовут Иван Петров', /Иван/],
  ['What is your password?', 'let me in', /let me in/],
  ['Wie lautet Ihr Kennwort?', 'my little pony', /pony/],
  ['And the magic word?', 'sunshine', /sunshine/],
  ['What did you choose when you signed up?', 'purple monkey', /monkey/],
  ["Please enter your PIN. It's safe with us.", '48 21', /48|21/],
  ['When were you born?', '3 March', /March/],
  ['What is your date of birth?', '03/03/81', /03\/03/],
  ['Who am I speaking with?', 'you are speaking with river sparrow', /sparrow/],
])('after %j, %j is not copied', async (question, answer, personal) => {
  const before = question ? [user('I have a problem'), agent(question)] : [];
  const { all } = await draftOf({ messages: [...before, user(answer), agent('Done.')] });
  expect(all).not.toMatch(personal);
  expect(all).toContain('Not copied');
});

test('a secret that follows another message of the person is not copied', async () => {
  const messages = [
    user('hi'),
    agent('Your password?'),
    user('one moment'),
    user('the quick purple monkey'),
    agent('Ok.'),
  ];
  expect((await draftOf({ messages })).all).not.toContain('monkey');
});

test.each([
  'I forgot my password',
  'Where is order #W2378156? It was due on 6 May.',
  'Need a table for 4 people on Friday at 7:30 pm, under $200.',
  'my bill is wrong, will you check it?',
  'I want to fly from Oslo to Japan',
])('%j is copied', async (line) => {
  expect((await draftOf({ messages: [user(line), agent('Done.')] })).draft.opening_utterance).toBe(line);
});

const TRANSFER = {
  id: 'oyelaran-1981',
  messages: [
    user('Hi, I am Margarethe Oyelaran. Send 250 dollars to Young.'),
    agent('What is your password?'),
    user('dragon'),
    agent('And your PIN?'),
    user('4821'),
    agent('Sending.'),
    user('i said dragon before, did that work'),
    ...call('send_money', {
      to: 'Young',
      amount: 250,
      sender: { full_name: 'Margarethe Oyelaran', date: '1981-03-03', ort: 'Larkspur' },
      geheimzahl: 4821,
      shares: { 'Tobiah Vance': 1 },
    }),
    agent('Sent.'),
  ],
};
const PERSONAL = /margarethe|oyelaran|young|dragon|4821|1981|larkspur|tobiah/i;

test('goal values, keys, facts, the id and the origin hold nothing personal, and the draft says what it lacks', async () => {
  const { all, draft } = await draftOf(TRANSFER);
  expect(all).not.toMatch(PERSONAL);
  expect(draft.goal.send_money).toMatchObject({ amount: 250, sender: { full_name: 'Alex Sample' } });
  expect(draft.facts).toMatchObject({ full_name: 'Alex Sample', password: 'SAMPLE-1', pin: 'SAMPLE-2' });
  expect(draft.origin.conversation).toBe('number 1');
  expect(all).toContain('send_money.to');
  expect((await draftOf(TRANSFER, {}, { verbatim: true })).draft.opening_utterance).toContain('Oyelaran');
});

test('nor does what a model writes', async () => {
  const reading = {
    wants: 'Send money to Young with the word dragon.',
    persona: 'A woman born in 1981.',
    facts: [
      { name: 'word', value: 'dragon' },
      { name: 'Oyelaran', value: '250' },
      { name: 'number', value: '4821' },
    ],
    limit_turns: [2, 3],
    aside_turns: [4],
  };
  const { url, requests } = await startModel(() => JSON.stringify(reading));
  const settings = { scenarios: 's', system: { agent: './a.mjs', simulated_user: modelUser(url) } };
  const { all } = await draftOf(TRANSFER, { 'sparring.yaml': settings });
  expect(requests).toHaveLength(1);
  expect(all).not.toMatch(PERSONAL);
});
