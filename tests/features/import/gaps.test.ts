import { expect, test } from 'vitest';
import { agent, importLog, jsonLines, user } from './support.ts';

const TABLE = `conversation_id,sender,text
1,customer,Cancel my order
1,bot,Which one?
1,Maria,I have refunded you
1,customer,thanks
1,bot,bye
`;

test('an unknown sender with text is a gap wherever it stands', async () => {
  await expect(importLog(TABLE)).rejects.toThrow(/Maria.*--role/);
  expect((await importLog(TABLE, { roles: { Maria: 'agent' } })).transcripts[0]).toContain(
    '1 agent: I have refunded you',
  );
  expect((await importLog(TABLE.replace('I have refunded you', ''))).records).toHaveLength(1);
});

test.for([null, '', undefined])('an unknown sender with the content %j is no gap', async (content) => {
  const messages = [user('hi'), { role: 'typing', content }, agent('Hello.')];
  expect((await importLog({ messages })).records).toHaveLength(1);
});

test.for([
  '{"conversation_id":"1","role":"user","content":"yes go',
  'ent":"yes go","conversation_id": 1}',
  Buffer.from('{"conversation_id":"1","role":"user","content":"s\xed"}', 'latin1'),
])('a broken line takes its conversation with it (%#)', async (line) => {
  const rows = (conversation_id, ...messages) => jsonLines(messages.map((each) => ({ conversation_id, ...each })));
  const parts = [
    rows('1', user('hi'), agent('Shall I cancel?')),
    line,
    `\n${rows('1', agent('Cancelled.'))}${rows('12', user('hello'), agent('Hello.'))}{"conversation_id":12`,
  ];
  const { records, skipped } = await importLog(Buffer.concat(parts.map((part) => Buffer.from(part))));
  expect(records.map(({ scenario }) => scenario)).toEqual(['12']);
  expect(skipped['whole conversation, for an entry of it that is broken']).toBe(1);
});

test('a broken span takes its trace with it', async () => {
  const span = (trace_id) => ({
    id: `${trace_id}-1`,
    trace_id,
    run_type: 'llm',
    start_time: '2026-01-01T00:00:00Z',
    inputs: { messages: [user(`hi ${trace_id}`)] },
    outputs: { choices: [{ message: agent('Hello.') }] },
  });
  const { transcripts } = await importLog(`${jsonLines([span('a'), span('b')])}{"id":"a-2","trace_id":"a","run_ty`);
  expect(transcripts).toEqual([['1 user: hi b', '1 agent: Hello.']]);
});
