import { isObject } from '../../util/json.ts';
import { asFields, asText, type Fields } from '../../wire/fields.ts';
import type { TraceSpan } from '../../wire/span.ts';
import type { Columns } from './columns.ts';
import { readEntries } from './files.ts';
import { readAdkEvalSet, readAdkSession } from './formats/adk.ts';
import { readChatGpt } from './formats/chatgpt.ts';
import { readDuo, readExported, readSgd, readStar } from './formats/dialogues.ts';
import { findSession, isUnknownSpan } from './formats/general.ts';
import { readInspect } from './formats/inspect.ts';
import { readLangfuse } from './formats/langfuse.ts';
import { readLangSmith } from './formats/langsmith.ts';
import { readRasaTracker } from './formats/rasa.ts';
import { readSpans } from './formats/spans.ts';
import { readTau2, readTauBench } from './formats/tau.ts';
import { WITH_BROKEN_ENTRY } from './gaps.ts';
import { GeneralReader } from './general-reader.ts';
import type { Entry, Found, LogFile, Logged } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { Spool } from './spool.ts';
import { joinTraces, type PlacedSpan } from './traces.ts';

/** Gives undefined for an entry that is not of its format. */
type EntryReader<T> = (entry: Fields, skip: (reason: string) => void) => T[] | undefined;

/** Formats in which an entry holds whole conversations. A new one is a reader in formats/ and a name here. */
const CONVERSATION_FORMATS: EntryReader<Logged>[] = [
  readTauBench,
  readTau2,
  readStar,
  readDuo,
  readSgd,
  readExported,
  readAdkSession,
  readAdkEvalSet,
  readChatGpt,
  readInspect,
  readRasaTracker,
];
/** Formats in which an entry holds spans of a trace. */
const TRACE_FORMATS: EntryReader<TraceSpan>[] = [readLangSmith, readLangfuse, readSpans];

/** Where APIs and exports put their list of entries. */
const ENVELOPES = 'data conversations sessions traces runs spans items records results rows'.split(' ');

/** The conversations in logs of any known format, in batches that must be read before the next is asked for. */
export async function* readLogs(
  files: readonly LogFile[],
  columns: Columns,
  skipped: Skipped,
): AsyncGenerator<Iterable<Found>> {
  const general = new GeneralReader(columns, skipped);
  const spans = new Spool<PlacedSpan>();
  const sessionByTrace = new Map<string, string>();
  /** The sessions and traces that have lost an entry. */
  const broken = new Set<string>();
  // Named columns outrank a format that an entry happens to resemble.
  const isPlain = (columns.nameOf('content') ?? columns.nameOf('user')) !== undefined;
  let envelopes = 0;

  /** Yields the conversations that an entry holds whole, and sets aside what is only a part of one. */
  function* recognise(entry: Entry): Iterable<Found> {
    const { value, place } = entry;
    if (entry.isBroken) return noteBroken(asFields(value), entry);
    if (Array.isArray(value)) {
      const whole = value.some((each) => findSession(asFields(each), columns))
        ? undefined
        : general.readList(value, entry);
      return yield* whole ?? recogniseEach(value, entry);
    }
    if (!isObject(value)) return skipped.add('entry in no known format', place);
    const found = (entry.isRow || isPlain ? undefined : readByFormat(value, entry)) ?? general.read(value, entry);
    if (found) return yield* found;
    const inside = ENVELOPES.map((key) => value[key]).find(Array.isArray);
    if (inside) yield* recogniseEach(inside, entry);
    else general.addUnknown(value, entry);
  }

  function noteBroken(fields: Fields, entry: Entry): void {
    const session = findSession(fields, columns);
    if (session !== undefined) general.addBroken(session, entry);
    for (const id of [session, asText(fields.trace_id ?? fields.traceId)]) if (id !== undefined) broken.add(id);
  }

  function* wholeTraces(): Iterable<Found> {
    const lost = new Set([...broken].map((id) => sessionByTrace.get(id) ?? id));
    for (const found of joinTraces(spans, sessionByTrace, skipped)) {
      if (found.id !== undefined && lost.has(found.id)) skipped.add(WITH_BROKEN_ENTRY, found.place);
      else yield found;
    }
  }

  function* recogniseEach(values: readonly unknown[], { place }: Entry): Iterable<Found> {
    if (values.length === 0) skipped.add('empty list', place);
    // The file's own lists are counted upwards.
    const list = -++envelopes;
    for (const value of values) yield* recognise({ value, place, list });
  }

  /** Undefined for an entry that names no format. */
  function readByFormat(value: Fields, { place }: Entry): Found[] | undefined {
    const skip = (reason: string): void => skipped.add(reason, place);
    for (const read of CONVERSATION_FORMATS) {
      const conversations = read(value, skip);
      if (conversations) return conversations.map((logged) => ({ ...logged, place }));
    }
    for (const read of TRACE_FORMATS) {
      const found = read(value, skip);
      for (const span of found ?? []) {
        spans.add(span.trace, { ...span, place });
        if (span.session) sessionByTrace.set(span.trace, span.session);
      }
      if (found) return [];
    }
    if (!isUnknownSpan(value)) return undefined;
    skip('span of a tracing tool that is not known. Export it as OpenTelemetry');
    return [];
  }

  function* recogniseAll(entries: Iterable<Entry>): Iterable<Found> {
    for (const entry of entries) yield* recognise(entry);
  }
  try {
    for (const file of files) {
      for await (const entries of readEntries(file, columns, skipped)) yield recogniseAll(entries);
      yield general.endFile();
    }
    yield general.end();
    yield wholeTraces();
  } finally {
    general.close();
    spans.close();
  }
}
