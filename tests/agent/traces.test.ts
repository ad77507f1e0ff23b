import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { freePort, startServer } from '../support/stand-in.ts';
import { json, play, saying } from './support.ts';

const booking = {
  'gen_ai.tool.name': 'book',
  'gen_ai.tool.call.arguments': '{"to":"OSL"}',
  'gen_ai.tool.call.result': '1',
};

/** `batchesFor` gives the exports that follow an answer, as lists of [id, parent, attributes]. The parent `turn` is Sparring's. */
async function playTraced(batchesFor, { ownTrace = false, lines = ['hello'] } = {}) {
  const port = await freePort();
  const { origin } = await startServer(async (turn, response, { headers }) => {
    json(response, { reply: 'Done.' });
    const [, trace, turnSpan] = headers.traceparent.split('-');
    const toSpan = ([spanId, parent, attributes = {}, startTimeUnixNano]) => ({
      startTimeUnixNano,
      traceId: ownTrace || spanId === 'stray' ? `own${turnSpan}` : trace,
      spanId,
      parentSpanId: parent === 'turn' ? turnSpan : parent,
      attributes: Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } })),
    });
    for (const batch of batchesFor(turn)) {
      const body = gzipSync(JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: batch.map(toSpan) }] }] }));
      const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
      await fetch(`http://127.0.0.1:${port}/v1/traces`, { method: 'POST', headers, body }).catch(() => {});
    }
  });
  return play({ http: origin, traces: { port } }, saying(lines));
}

test('a turn waits for its spans, which may come in several exports, and twice', async () => {
  const { calls } = await playTraced(() => [[['a', 'root', booking]], [['a', 'root', booking]], [['root', 'turn']]]);
  expect(calls).toMatchObject([{ turn: 1, name: 'book', args: { to: 'OSL' } }]);
});

test("a tool's message that says error has failed, although its span is fine", async () => {
  const result = JSON.stringify({ type: 'tool', data: { tool_call_id: 'c', status: 'error', content: 'Sold out' } });
  const { calls } = await playTraced(() => [[['a', 'turn', { ...booking, 'gen_ai.tool.call.result': result }]]]);
  expect(calls).toMatchObject([{ error: 'Sold out' }]);
});

test("a trace of the agent's own is found by the conversation's id", async () => {
  const batches = ({ conversation_id }) => [
    [['a', 'root', booking]],
    [['root', undefined, { 'gen_ai.conversation.id': conversation_id }]],
  ];
  expect((await playTraced(batches, { ownTrace: true })).calls).toHaveLength(1);
});

test("a trace of the agent's own that began before a turn is not that turn's", async () => {
  const batches = ({ conversation_id, message }) => {
    const named = { 'gen_ai.conversation.id': conversation_id };
    return [
      [
        ...(message === 'two'
          ? [
              ['a', 'old', booking],
              ['old', undefined, named, 1],
            ]
          : []),
        [message, undefined, named],
      ],
    ];
  };
  const { result } = await playTraced(batches, { ownTrace: true, lines: ['one', 'two'] });
  expect(result).toMatchObject({ verdict: { passed: null }, error_code: 'late_acts' });
});

test.each([
  ['spans that never all come', () => [[['a', 'root', booking]]], /Only some of the turn's spans/],
  [
    'a span without its arguments',
    () => [[['a', 'turn', { 'gen_ai.tool.name': 'book' }]]],
    /does not hold its arguments/,
  ],
  [
    'a call in a trace of no conversation',
    () => [
      [
        ['stray', undefined, booking],
        ['root', 'turn'],
      ],
    ],
    /belongs to no conversation/,
  ],
  ['spans that say nothing of a model', () => [[['root', 'turn']]], /No span has shown/],
  [
    'a span that comes a turn late',
    ({ message }) =>
      message === 'one'
        ? [[['r1', 'turn']]]
        : [
            [
              ['a', 'r1', booking],
              ['r2', 'turn'],
            ],
          ],
    /came after its turn/,
    ['one', 'two'],
  ],
])('%s: no verdict', async (_, batches, error, lines = undefined) => {
  const { result } = await playTraced(batches, { lines });
  expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringMatching(error) });
});
