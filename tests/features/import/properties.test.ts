import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildEvents } from '../../../src/features/import/builder.ts';
import { MessageHistory } from '../../../src/features/import/history.ts';
import { DocumentSplitter } from '../../../src/features/import/splitters.ts';
import { toChatMessages } from '../../../src/record/messages.ts';
import { InputError } from '../../../src/util/errors.ts';
import { readMessages } from '../../../src/wire/message.ts';
import { importLog, jsonLines } from './support.ts';

const seed = 5;
const fail = (reason) => expect.unreachable(reason);
const words = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `w${text}`);
const data = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.oneof(fc.integer(), words));
const turns = (text) =>
  fc.array(fc.record({ ask: text, tools: fc.array(fc.tuple(data, data), { maxLength: 3 }), answer: text }), {
    minLength: 1,
  });

const withoutIds = (events) => events.map(({ id: _id, ...event }) => event);

const eventsOf = (conversation) =>
  conversation.flatMap(({ ask, tools, answer }, index) => [
    { type: 'user', turn: index + 1, text: ask, source: 'logged' },
    ...tools.map(([args, result]) => ({
      type: 'tool',
      turn: index + 1,
      by: 'agent',
      name: 'f',
      args,
      result,
      source: 'reported',
    })),
    { type: 'agent', turn: index + 1, text: answer },
  ]);

test('exported events come back the same, whatever becomes of the call ids', () => {
  const property = fc.property(turns(words), fc.constantFrom('"call_$1"', '"same"', 'null'), (conversation, id) => {
    const events = eventsOf(conversation);
    const messages = JSON.parse(JSON.stringify(toChatMessages(events)).replace(/"call_(\d+)"/g, id));
    expect(withoutIds(buildEvents(readMessages(messages), fail).events)).toEqual(events);
  });
  fc.assert(property, { seed });
});

test('calls that repeat the whole history give it once, even if words repeat and calls are missing', () => {
  const property = fc.property(
    turns(fc.constantFrom('yes', 'no')),
    fc.infiniteStream(fc.boolean()),
    (conversation, kept) => {
      const events = eventsOf(conversation);
      const messages = toChatMessages(events);
      const history = new MessageHistory();
      for (const [index, message] of messages.entries()) {
        if (message.role !== 'assistant' || (index < messages.length - 1 && !kept.next().value)) continue;
        history.add({ input: readMessages(messages.slice(0, index)), output: readMessages([message]) }, false);
      }
      expect(withoutIds(buildEvents(history.items, fail).events)).toEqual(events);
    },
  );
  fc.assert(property, { seed });
});

test('calls that repeat only the latest text, or nothing, give the conversation once', () => {
  const property = fc.property(turns(words), fc.nat(5), (given, window) => {
    const events = eventsOf(given.map((turn, index) => ({ ...turn, ask: 'yes', answer: turn.answer + index })));
    const history = new MessageHistory();
    for (let turn = 1; turn <= given.length; turn++) {
      const earlier = events.filter(
        (event) => event.type !== 'tool' && event.turn < turn && event.turn >= turn - window,
      );
      const [ask, ...answer] = events.filter((event) => event.turn === turn);
      const [input, output] = [[...earlier, ask], answer].map((part) => readMessages(toChatMessages(part)));
      history.add({ input, output }, false);
    }
    expect(withoutIds(buildEvents(history.items, fail).events)).toEqual(events);
  });
  fc.assert(property, { seed });
});

test("an array's elements and their lines do not depend on where the chunks end", () => {
  const property = fc.property(
    fc.array(fc.jsonValue()),
    fc.nat(2),
    fc.integer({ min: 1, max: 9 }),
    (values, indent, size) => {
      const text = JSON.stringify(values, null, indent);
      const bytes = Buffer.from(text);
      const splitter = new DocumentSplitter();
      const pieces = [];
      for (let start = 0; start < bytes.length; start += size)
        pieces.push(...splitter.push(bytes.subarray(start, start + size)));
      expect(splitter.end()).toEqual([]);
      expect(pieces.map((piece) => JSON.parse(piece.bytes))).toEqual(JSON.parse(text));
      for (const piece of pieces)
        expect(text.split('\n')[piece.line - 1]).toContain(String(piece.bytes).split('\n')[0]);
    },
  );
  fc.assert(property, { seed });
});

test('entries of any shape are imported or accounted for, and never crash', async () => {
  const key = fc.constantFrom(
    ...`messages role content parts type text tool_calls function name arguments id input output choices from value kwargs
    trace observations traceId startTime attributes batches gen_ai.input.messages gen_ai.prompt.0.role gen_ai.tool.name
    Events DialogueID dialogue session_id timestamp data tasks simulations toString __proto__`.split(/\s+/),
  );
  const word = fc.constantFrom(
    'user',
    'assistant',
    'tool',
    'text',
    'tool_use',
    'function_call',
    'GENERATION',
    'TOOL',
    '',
    '{',
  );
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      word,
      fc.constantFrom(null, 0, true),
      tie('object'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
    object: fc.dictionary(key, tie('value'), { maxKeys: 8 }),
  }));
  const asMessage = fc.tuple(word, object).map(([role, fields]) => ({ messages: [{ role, ...fields }] }));
  const asSpan = object.map((attributes) => ({ ...attributes, traceId: 't', attributes }));
  const property = fc.asyncProperty(
    fc.array(fc.oneof(object, asMessage, asSpan), { minLength: 40, maxLength: 40 }),
    async (entries) => {
      const outcome = await importLog(jsonLines(entries)).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(InputError);
      else expect(outcome.records.length).toBe(outcome.run.manifest.planned);
    },
  );
  await fc.assert(property, { seed, numRuns: 40 });
});
