import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { importRun } from '../../../src/features/import/index.ts';
import { LineSplitter, MAX_ENTRY_BYTES } from '../../../src/features/import/splitters.ts';
import { InputError } from '../../../src/util/errors.ts';
import { folderWith } from '../../support/folders.ts';
import { agent, importFiles, importLog, importPaths, jsonLines, user } from './support.ts';

const chat = (text, fields = {}) => ({ ...fields, messages: [user(text), agent('ok')] });
const openings = ({ records }) => records.map(({ events }) => events[0].text);
const names = ({ records }) => records.map(({ scenario }) => scenario);
const lines = ({ groups }) =>
  Object.fromEntries(groups.map(({ reason, places }) => [reason, places.map(({ line }) => line)]));

describe('JSON', () => {
  const chats = [chat('a "]}\\'), chat('é')];
  test.for([
    jsonLines(chats),
    `\ufeff${jsonLines(chats).replaceAll('\n', '\r\n\r\n')}`,
    jsonLines(chats).replaceAll('\n', '\r'),
    jsonLines(chats.map(({ messages }) => messages)),
    jsonLines(chats).replace('\n', ',\n'),
    JSON.stringify(chats),
    JSON.stringify(chats, null, '\t'),
    JSON.stringify({ data: chats }),
    `[\n${chats.map((each) => JSON.stringify(each)).join(',\n')}\n]`,
    chats.map((each) => JSON.stringify(each, null, 2)).join('\n'),
  ])('layout %# reads the same', async (log) => {
    const imported = await importLog(log);
    expect(openings(imported)).toEqual(['a "]}\\', 'é']);
    expect(imported.skipped).toEqual({});
  });

  test('a bad line is named, and harms no other', async () => {
    const deep = `{"messages":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
    const text = `torn"}]}\n${jsonLines([chat('a'), { level: 'info' }, { messages: [agent('Hi')] }])}${deep}\n`;
    const latin = Buffer.from(jsonLines([chat('é')]), 'latin1');
    const imported = await importLog(
      Buffer.concat([Buffer.from(text), latin, Buffer.from(`${jsonLines([chat('b')])}{"mess`)]),
    );
    expect(openings(imported)).toEqual(['a', 'b']);
    expect(lines(imported)).toEqual({
      'entry that is not valid JSON': [1, 8],
      'entry in no known format': [3],
      'conversation without a message from the user': [4],
      'JSON nested more than 64 levels deep': [5],
      'entry that is not UTF-8 text': [6],
    });
  });

  test.for([',\n{"messages": [', ',\n'])('an array that was cut off keeps what came before', async (end) => {
    const imported = await importLog(`[\n${JSON.stringify(chat('a'))}${end}`);
    expect(openings(imported)).toEqual(['a']);
    expect(lines(imported)).toEqual({ 'rest of a file whose JSON is never closed': [3] });
  });

  test('a line past the limit is not kept, and the next is read', () => {
    const splitter = new LineSplitter();
    const chunk = Buffer.alloc(1 << 20, 'x');
    for (let size = 0; size <= MAX_ENTRY_BYTES; size += chunk.length) Array.from(splitter.push(chunk));
    expect([...splitter.push(Buffer.from('\n{}\n'))]).toEqual([{ line: 1 }, { line: 2, bytes: Buffer.from('{}') }]);
  });

  test('the account of what was skipped stays small', async () => {
    const odd = Array.from({ length: 500 }, (_, index) => [user('a'), { role: `role ${index}` }]);
    const { groups } = await importLog(jsonLines(odd));
    expect(groups).toHaveLength(51);
    expect(groups[0]).toMatchObject({ reason: 'other reasons', count: 450, places: { length: 5 } });
  });
});

describe('tables', () => {
  test('rows are gathered by conversation and put in the order of time', async () => {
    const { transcripts, groups } = await importLog(`Export of March

Session;Created at;Sender;Message
1;2026-03-01 10:02;agent;"two
lines"
2;2026-03-01 10:01;user;other
1;2026-03-01 9:59;user;first
;2026-03-01 10:03;user;whose?
`);
    expect(transcripts).toEqual([['1 user: first', '1 agent: two\nlines'], ['1 user: other']]);
    expect(groups).toEqual([{ reason: 'row without a conversation id', count: 1, places: [{ file: 'log', line: 8 }] }]);
  });

  test("an unclear date leaves the file's order, and says so", async () => {
    const { transcripts, skipped } = await importLog('chat,time,role,text\n1,02/01/2026,user,a\n1,01/02/2026,bot,b\n');
    expect(transcripts).toEqual([['1 user: a', '1 agent: b']]);
    expect(Object.keys(skipped)).toEqual(["time or position that is unclear, so the file's order was kept"]);
  });

  test('a missing column is named', async () => {
    await expect(importLog('role,text\nuser,a\n')).rejects.toThrow('no column "conversation_id". Add it. (log:1)');
  });
});

describe('paths and names', () => {
  const files = {
    'logs/2.txt': chat('two'),
    'logs/10.txt': chat('ten'),
    'logs/.hidden': chat('no'),
    'logs/notes': 'Hello',
  };

  test('folders and globs, each file once', async () => {
    const imported = await importPaths(['logs', 'logs/*.txt'], folderWith(files));
    expect(openings(imported)).toEqual(['two', 'ten']);
    expect(imported.groups[0].places).toEqual([{ file: 'logs/notes' }]);
  });

  test('no two conversations share a name', async () => {
    const imported = await importFiles({
      'a.jsonl': jsonLines([
        chat('1', { id: 'a~2' }),
        chat('2'),
        chat('3'),
        chat('4', { id: 'a~1' }),
        chat('5', { chat_id: 7 }),
      ]),
      'b.jsonl': jsonLines([chat('6', { chat_id: 7 })]),
    });
    expect(names(imported)).toEqual(['a~2', 'a~1', 'a~3', 'a~1~2', '7', '7~2']);
  });

  test('ids that a double cannot tell apart stay apart', async () => {
    const ids = ['1234567890123456788', '1234567890123456789'];
    const log = ids.map((id) => `{"chat_id":${id},"role":"user","content":"a"}\n`).join('');
    expect(names(await importLog(log))).toEqual(ids);
  });

  test('an import that fails or is stopped leaves no run', async () => {
    const cwd = folderWith({ ...files, empty: '', wide: Buffer.from('\ufeff{}', 'utf16le') });
    await expect(importRun('nowhere', { cwd })).rejects.toThrow(InputError);
    await expect(importRun(['empty', 'wide'], { cwd, root: cwd })).rejects.toThrow(
      /empty file \(empty\).*not UTF-8 text \(wide\)/s,
    );
    await expect(importRun('logs', { cwd, root: cwd, signal: AbortSignal.abort() })).rejects.toThrow('aborted');
    expect(readdirSync(join(cwd, '.sparring/runs'))).toEqual([]);
  });
});
