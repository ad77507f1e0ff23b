import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { agent, importLog, user } from '../import/support.ts';

const spansIn = (line) => JSON.parse(line).resourceSpans[0].scopeSpans[0].spans;
const valuesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

test('a conversation is a trace of turns and calls, which imports as the same conversation', async () => {
  const call = (content) => [
    { role: 'assistant', tool_calls: [{ id: 'a', name: 'pay', args: { sum: 5 } }] },
    { role: 'tool', tool_call_id: 'a', content, is_error: content === 'late' },
  ];
  const { run, transcripts } = await importLog([
    agent('Hi'),
    user('Pay'),
    ...call('late'),
    agent('No'),
    user('Again'),
    ...call('{"ref":1}'),
    agent('Yes'),
  ]);
  const { stdout } = await sparring(run.root, 'runs', 'export', '--format', 'otlp');
  const spans = spansIn(stdout);
  const parents = spans.map(({ parentSpanId }) => spans.findIndex(({ spanId }) => spanId === parentSpanId));
  expect(parents).toEqual([-1, 0, 0, 2, 0, 4]);
  expect(spans[3]).toMatchObject({
    name: 'execute_tool pay',
    traceId: expect.stringMatching(/^[\da-f]{32}$/),
    status: { code: 2, message: 'late' },
  });
  expect([spans[0].events, valuesOf(spans[0])['sparring.verdict']]).toEqual([[], 'unscored']);
  expect((await importLog(stdout)).transcripts).toEqual(transcripts);
});

test('the verdict, the goal and each check are evaluations, and no other file is replaced', async () => {
  const folder = folderWith({
    'sparring.yaml': {
      scenarios: 'scenarios/',
      system: { agent: './agent.mjs', simulated_user: { provider: 'rules' } },
    },
    'agent.mjs':
      'export default () => ({ text: "The word is swordfish.", toolCalls: [{ name: "book", args: {}, result: {} }] });',
    'scenarios/a.yaml': {
      id: 'a',
      persona: 'A customer.',
      goal: { book: {} },
      constraints: [{ id: 'quiet', checker: { name: 'never_say', text: 'swordfish' } }],
    },
    'theirs.jsonl': '{"resourceSpans":[]}\n',
  });
  await sparring(folder, 'run', '--replicates', '1');
  const write = (file) => sparring(folder, 'runs', 'export', '--format', 'otlp', '--out', file);
  expect([(await write('a.jsonl')).code, (await write('a.jsonl')).code, (await write('theirs.jsonl')).code]).toEqual([
    0, 0, 2,
  ]);
  const [root] = spansIn(readFileSync(join(folder, 'a.jsonl'), 'utf8'));
  expect(root.events.map((event) => Object.values(valuesOf(event)))).toEqual([
    ['verdict', 'fail', 0, expect.stringContaining('swordfish')],
    ['goal', 'pass', 1],
    ['check.quiet', 'fail', 0, expect.stringContaining('swordfish')],
  ]);
});
