import { expect, test } from 'vitest';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { agent, importLog, jsonLines, user } from './support.ts';

const CHAT = ['1 user: hi', '1 agent: Hello.'];
const rows = [
  { Sender: 'Customer', message_text: 'hi' },
  { Sender: 'bot', message_text: 'Hello.' },
];

test.for([
  [rows.map((row) => ({ conversationId: 'c', ...row }))],
  [jsonLines(rows.map((row, index) => ({ ticket: 'c', seq: index, ...row })).reverse())],
  [{ data: rows }],
  [{ messages: [user('hi'), agent('Hello.')], answer: 'greeting' }],
  [[{ event: 'open' }, user('hi'), { event: 'typing' }, agent('Hello.')].map((row) => ({ chat_id: 1, ...row }))],
  [jsonLines([rows, []])],
  [{ id: 'c', transcript: rows }],
  [{ session_id: 'c', messages: [{ role: 'user', body: 'hi' }, agent('Hello.')] }],
  [{ chat_id: 'c', user_message: 'hi', bot_response: 'Hello.' }],
  [{ prompt: 'hi', reply: 'Hello.' }],
  [{ user: 'kim', message: 'hi', response: 'Hello.' }],
  [{ id: 'c', history: [{ human: 'hi', ai: 'Hello.' }] }],
  ['chat_id,sender,sender_type,text\nc,Kim,customer,hi\nc,Maria,agent,Hello.\n'],
  ['session_id;User msg;Bot reply\nc;hi;Hello.\n'],
  ['session_id,user,assistant\nc,hi,Hello.\n'],
  [`id,messages\nc,"${JSON.stringify([user('hi'), agent('Hello.')]).replaceAll('"', '""')}"\n`],
  [
    'case,way,words\nc,in,hi\nc,note,vip\nc,out,Hello.\n',
    {
      columns: { conversation_id: 'case', role: 'way', content: 'words' },
      roles: { in: 'user', note: 'skip', '*': 'agent' },
    },
  ],
  ['sender,text\nuser,hi\nsystem,Hello.\n', { columns: { conversation_id: '' }, roles: { system: 'assistant' } }],
  ['ref,q,a\nc,hi,Hello.\n', { columns: { conversation_id: 'ref', user: 'q', agent: 'a' } }],
  [
    {
      log: [
        { by: { bot: false }, data: { words: 'hi' } },
        { by: { bot: true }, data: { words: 'Hello.' } },
      ],
    },
    { columns: { messages: 'log', role: 'by.bot', content: 'data.words' }, roles: { true: 'agent', false: 'user' } },
  ],
])('plain log %# is read', async ([log, mapping]) => {
  expect((await importLog(log, mapping)).transcripts).toEqual([CHAT]);
});

test.for([
  ['chat,sender,text\nc,user,hi\nc,Maria,Hello.\n', /unknown role "Maria".*--role/],
  ['chat,sender,text\nc,user,hi\nc,system,Hello.\n', /"system" in place of an answer/],
  [
    'chat,sender,text\nc,user,hi\nc,bot,Hello.\nd,user,hi\nd,Maria,Hello.\n',
    /log:4: 1 of 2 conversations would lose a turn/,
  ],
  [rows.map((row) => ({ case_no: 1, ...row })), /--column conversation_id=/],
  [
    [
      { chat_id: 1, ...user('hi') },
      { chat_id: 1, event: 'answer', words: 'Hello.' },
    ],
    /message in an unknown shape/,
  ],
  [{ messages: [user('hi'), { role: 'assistant', words: 'Hello.' }] }, /message in an unknown shape/],
  [{ messages: [user('hi')], response: { words: 'Hello.' } }, /response in an unknown shape/],
  [{ input: 'hi', result: 'Hello.' }, /no known format/],
  [{ instruction: 'Greet.', input: 'hi', output: 'Hello.' }, /no known format/],
  ['chat,sender,text\nc,user,hi\n', /no column "words"/, { columns: { content: 'words' } }],
  [rows, /"contents" is not a field.*content/, { columns: { contents: 'words' } }],
  [rows, /"helper" is not a role/, { roles: { Maria: 'helper' } }],
])('log %# is refused, and not half read', async ([log, message, mapping]) => {
  await expect(importLog(log, mapping)).rejects.toThrow(message);
});

test('one conversation with a lost turn is left out whole, and a note between turns loses none', async () => {
  const note = { note: 'vip' };
  const whole = Array(10).fill({ messages: [user('hi'), note, agent('Hello.')] });
  const { transcripts, skipped } = await importLog([...whole, { messages: [user('hi'), note, user('hi?')] }]);
  expect(transcripts).toEqual(Array(10).fill(CHAT));
  expect(Object.values(skipped)).toEqual([10, 1]);
});

test('the command takes a mapping', async () => {
  const folder = folderWith({ log: 'chat,way,text\nc,in,hi\nc,out,Hello.\n' });
  const mapping = ['--column', 'role=way', '--role', 'in=user', '--role', 'out=agent'];
  expect((await sparring(folder, 'runs', 'import', 'log', ...mapping)).code).toBe(0);
  expect(JSON.parse((await sparring(folder, 'runs', 'export')).stdout).messages).toEqual([user('hi'), agent('Hello.')]);
  expect((await sparring(folder, 'runs', 'import', 'log', '--column', 'way')).stderr).toContain('with = between them');
});
