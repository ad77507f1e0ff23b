import { isObject } from '../../util/json.ts';
import { readExchange } from '../../wire/exchange.ts';
import { asFields, asText, decodedTwice, type Fields } from '../../wire/fields.ts';
import type { ModelExchange } from '../../wire/items.ts';
import { readMessage, readMessages } from '../../wire/message.ts';
import { readOtel } from '../../wire/otel.ts';
import type { TraceSpan } from '../../wire/span.ts';
import { readEntries } from './files.ts';
import { readDuo, readExported, readStar } from './formats/dialogues.ts';
import { readLangfuse } from './formats/langfuse.ts';
import { readTau2, readTauBench } from './formats/tau.ts';
import type { Entry, Found, LogFile, Logged } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { Spool } from './spool.ts';
import { type ConversationPiece, joinThreads, readOrder } from './threads.ts';
import { joinTraces, type PlacedSpan } from './traces.ts';

/** Gives undefined for an entry that is not of its format. */
type EntryReader<T> = (entry: Fields, skip: (reason: string) => void) => T[] | undefined;

/** Formats in which an entry holds whole conversations. A new one is a reader in formats/ and a name here. */
const CONVERSATION_FORMATS: EntryReader<Logged>[] = [readTauBench, readTau2, readStar, readDuo, readExported];
/** Formats in which an entry holds spans of a trace. */
const TRACE_FORMATS: EntryReader<TraceSpan>[] = [readLangfuse, readOtel];

/** Where APIs and exports put their list of entries. */
const ENVELOPES = ['data', 'conversations', 'traces', 'spans', 'items', 'records', 'results', 'rows'];

/** The conversations in logs of any known format, in batches that must be read before the next is asked for. */
export async function* readLogs(files: readonly LogFile[], skipped: Skipped): AsyncGenerator<Iterable<Found>> {
  const parts = new Spool<ConversationPiece>();
  const spans = new Spool<PlacedSpan>();
  const sessionByTrace = new Map<string, string>();

  /** Yields the conversations that an entry holds whole, and sets aside what is only a part of one. */
  function* recognise({ value, place, list, format = 'messages' }: Entry): Iterable<Found> {
    const skip = (reason: string): void => skipped.add(reason, place);
    if (Array.isArray(value)) {
      const items = value.some((each) => findSession(asFields(each))) ? undefined : readMessages(value);
      if (items) yield { format, items, place };
      else if (value.length === 0) skip('empty list');
      else for (const each of value) yield* recognise({ value: each, place });
      return;
    }
    if (!isObject(value)) return skip('entry in no known format');

    for (const read of CONVERSATION_FORMATS) {
      const conversations = read(value, skip);
      if (conversations) return yield* conversations.map((logged) => ({ ...logged, place }));
    }
    for (const read of TRACE_FORMATS) {
      const found = read(value, skip);
      for (const span of found ?? []) {
        spans.add(span.trace, { ...span, place });
        if (span.session) sessionByTrace.set(span.trace, span.session);
      }
      if (found) return;
    }

    const id = findSession(value);
    const content = (value.messages ? undefined : readMessage(value)) ?? readEntry(value);
    if (!content) {
      const inside = ENVELOPES.map((key) => value[key]).find(Array.isArray);
      return inside ? yield* recognise({ value: inside, place }) : skip('entry in no known format');
    }
    if (id === undefined && !Array.isArray(content)) {
      return yield { format, id: asText(value.id), items: [...content.input, ...content.output], place };
    }
    // Messages without an id belong together when they are in the same list.
    parts.add(id === undefined ? `list ${list}` : `id ${id}`, { format, id, place, order: readOrder(value), content });
  }

  function* recogniseAll(entries: Iterable<Entry>): Iterable<Found> {
    for (const entry of entries) yield* recognise(entry);
  }
  try {
    for (const file of files) {
      for await (const entries of readEntries(file, skipped)) yield recogniseAll(entries);
      // Ids such as 1, 2 and 3 mean other conversations in the next file. A trace's id is unique everywhere.
      yield joinThreads(parts, skipped);
    }
    yield joinTraces(spans, sessionByTrace, skipped);
  } finally {
    parts.close();
    spans.close();
  }
}

const SESSION_KEYS = ['conversation', 'session', 'thread', 'chat'].flatMap((name) => [`${name}_id`, `${name}Id`]);

/** The id that ties entries to one conversation, under the names that logs give it. */
function findSession(entry: Fields): string | undefined {
  for (const fields of [entry, asFields(entry.metadata)]) {
    const key = SESSION_KEYS.find((name) => asText(fields[name]));
    if (key) return asText(fields[key]);
  }
  return undefined;
}

/** A whole conversation, a request body, or a request beside its response. */
function readEntry(entry: Fields): ModelExchange | undefined {
  const output = entry.response ?? entry.output ?? entry.outputs ?? entry.completion ?? (entry.choices && entry);
  const request = decodedTwice(entry.request ?? entry.body ?? entry.inputs ?? entry.input);
  return readExchange(entry, output) ?? (typeof request === 'object' ? readExchange(request, output) : undefined);
}
