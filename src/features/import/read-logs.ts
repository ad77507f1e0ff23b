import { isObject } from '../../util/json.ts';
import type { Fields } from '../../wire/fields.ts';
import { asFields, asText } from '../../wire/fields.ts';
import { readMessage, readMessages } from '../../wire/message.ts';
import { type Entry, readEntries } from './files/entries.ts';
import type { LogFile } from './files/find.ts';
import { readDuo } from './formats/duo.ts';
import { readEntry, sessionOf } from './formats/entry.ts';
import { readExported } from './formats/exported.ts';
import { readLangfuse } from './formats/langfuse.ts';
import { readOtel } from './formats/otel.ts';
import { readStar } from './formats/star.ts';
import { readTauBench } from './formats/tau-bench.ts';
import { readTau2 } from './formats/tau2.ts';
import type { Found, Logged } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { orderOf, Threads } from './threads.ts';
import type { TraceSpan } from './traces/span.ts';
import { Traces } from './traces/traces.ts';

/** Gives undefined for an entry that is not of its format. */
type EntryReader<T> = (entry: Fields, skip: (reason: string) => void) => T[] | undefined;

/** Formats in which an entry holds whole conversations. A new one is a file in formats/ and a name here. */
const CONVERSATION_FORMATS: EntryReader<Logged>[] = [readTauBench, readTau2, readStar, readDuo, readExported];
/** Formats in which an entry holds spans of a trace. */
const TRACE_FORMATS: EntryReader<TraceSpan>[] = [readLangfuse, readOtel];

/** Where APIs and exports put their list of entries. */
const ENVELOPES = ['data', 'conversations', 'traces', 'spans', 'items', 'records', 'results', 'rows'];

interface Gatherers {
  skipped: Skipped;
  threads: Threads;
  traces: Traces;
}

/** The conversations in logs of any known format, in batches that must be read before the next is asked for. */
export async function* readLogs(files: readonly LogFile[], skipped: Skipped): AsyncGenerator<Iterable<Found>> {
  const gatherers = { skipped, threads: new Threads(skipped), traces: new Traces(skipped) };
  function* recogniseAll(entries: Iterable<Entry>): Iterable<Found> {
    for (const entry of entries) yield* recognise(entry, gatherers);
  }
  try {
    for (const file of files) {
      for await (const entries of readEntries(file, skipped)) yield recogniseAll(entries);
      // Ids such as 1, 2 and 3 mean other conversations in the next file. A trace's id is unique everywhere.
      yield gatherers.threads.drain();
    }
    yield gatherers.traces.drain();
  } finally {
    gatherers.threads.close();
    gatherers.traces.close();
  }
}

function* recognise(entry: Entry, gatherers: Gatherers): Iterable<Found> {
  const { value, place, list, format = 'messages' } = entry;
  const { skipped, threads, traces } = gatherers;
  const skip = (reason: string): void => skipped.add(reason, place);
  if (Array.isArray(value)) {
    const items = value.some((each) => sessionOf(asFields(each))) ? undefined : readMessages(value);
    if (items) yield { format, items, place };
    else if (value.length === 0) skip('empty list');
    else for (const each of value) yield* recognise({ value: each, place }, gatherers);
    return;
  }
  if (!isObject(value)) return skip('entry in no known format');

  for (const read of CONVERSATION_FORMATS) {
    const conversations = read(value, skip);
    if (conversations) return yield* conversations.map((logged) => ({ ...logged, place }));
  }
  for (const read of TRACE_FORMATS) {
    const spans = read(value, skip);
    for (const span of spans ?? []) traces.add(span, place);
    if (spans) return;
  }

  const id = sessionOf(value);
  const content = (value.messages ? undefined : readMessage(value)) ?? readEntry(value);
  if (content && id === undefined && !Array.isArray(content)) {
    yield { format, id: asText(value.id), items: [...content.input, ...content.output], place };
  } else if (content) threads.add({ format, id, place, order: orderOf(value), content }, list);
  else {
    const inside = ENVELOPES.map((key) => value[key]).find(Array.isArray);
    if (inside) yield* recognise({ value: inside, place }, gatherers);
    else skip('entry in no known format');
  }
}
