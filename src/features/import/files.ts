import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { MEBIBYTE } from '../../config/text.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { jsonIn, parseJsonText } from '../../util/exact-json.ts';
import type { Columns } from './columns.ts';
import { findLayout, readCsv } from './formats/csv.ts';
import type { Entry, LogFile, LogPosition } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { DocumentSplitter, LineSplitter, MAX_ENTRY_BYTES, type Piece, type Splitter } from './splitters.ts';

const CHUNK_BYTES = 256 * 1024;
const LINES_SAMPLED = 20;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

const GZIP_START = Buffer.from([0x1f, 0x8b]);
const TOO_LARGE = `over the limit of ${MAX_ENTRY_BYTES / MEBIBYTE} MiB`;
const OTHER_FORMATS: [start: string, reason: string][] = [
  [
    'PK\x03\x04',
    "ZIP archive. Unpack it, or for Inspect's .eval run: inspect log convert --to json --output-dir DIR FILE",
  ],
  ['PAR1', 'Parquet file. Convert it to JSON Lines'],
];

/** A file's entries, a chunk's worth at a time. The layout is told from the first chunk, never from the name. */
export async function* readEntries(file: LogFile, columns: Columns, skipped: Skipped): AsyncGenerator<Iterable<Entry>> {
  const chunks = readChunks(file);
  let splitter: Splitter | undefined;
  for await (let chunk of chunks) {
    if (!splitter) {
      if (chunk.subarray(0, 3).equals(BYTE_ORDER_MARK)) chunk = chunk.subarray(3);
      splitter = splitterFor(chunk.toString());
      if (!splitter) return yield await readOther(file.name, chunk, chunks, columns, skipped);
    }
    yield parsePieces(splitter.push(chunk), file.name, skipped);
  }
  if (splitter) yield parsePieces(splitter.end(), file.name, skipped);
  else skipped.add('empty file', { file: file.name });
}

/** A gzip file's chunks are those of what it holds. */
async function* readChunks({ path, name }: LogFile): AsyncGenerator<Buffer> {
  const stream = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  try {
    const rest = stream[Symbol.asyncIterator]();
    const { done, value: first } = await rest.next();
    if (done) return;
    const chunks = (async function* () {
      yield first;
      yield* rest;
    })();
    if (!first.subarray(0, 2).equals(GZIP_START)) yield* chunks;
    // A failure of the pipeline also fails the reading of its last stream.
    else
      yield* pipeline(Readable.from(chunks, { highWaterMark: 1 }), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  } catch (cause) {
    const isGzip = String((cause as NodeJS.ErrnoException).code).startsWith('Z_');
    const problem = isGzip ? 'This gzip file is cut short or damaged' : 'This cannot be read';
    throw new InputError({ file: name, message: `${problem}: ${messageOf(cause)}` }, { cause });
  } finally {
    stream.destroy();
  }
}

function splitterFor(head: string): Splitter | undefined {
  const text = head.trimStart();
  const [first = '', ...rest] = text.split('\n', LINES_SAMPLED);
  if (head.includes('\0')) return undefined;
  if (/^\[\s*(?:[[\]{]|$)/.test(text))
    return rest.length > 0 && isJson(first) && rest.some(isJson) ? new LineSplitter() : new DocumentSplitter();
  // The first line may be a banner, or have been torn when the log was rotated.
  if ([first, ...rest].some((line) => line.startsWith('{"') && isJson(line))) return new LineSplitter();
  return text.startsWith('{') ? new DocumentSplitter() : undefined;
}

function isJson(line: string): boolean {
  return jsonIn(line) !== undefined;
}

async function readOther(
  file: string,
  first: Buffer,
  rest: AsyncIterable<Buffer>,
  columns: Columns,
  skipped: Skipped,
): Promise<Iterable<Entry>> {
  const head = first.toString();
  const layout = head.includes('\0') ? undefined : findLayout(head, columns);
  if (!layout) {
    skipped.add(whyUnreadable(head), { file });
    return [];
  }
  const chunks = [first];
  let size = first.length;
  for await (const chunk of rest) {
    size += chunk.length;
    if (size > MAX_ENTRY_BYTES) {
      skipped.add(`whole table. It is ${TOO_LARGE}. Split it.`, { file });
      return [];
    }
    chunks.push(chunk);
  }
  return readCsv(Buffer.concat(chunks), file, layout, skipped);
}

function whyUnreadable(head: string): string {
  const known = OTHER_FORMATS.find(([start]) => head.startsWith(start))?.[1];
  if (known) return known;
  if (head.includes('\0')) return 'file that is not UTF-8 text';
  return head.trim() ? 'file that is neither JSON nor a table of messages' : 'empty file';
}

/** Escapes and quotes are matched only to tell the inside of a string from a number. */
const QUOTE_OR_NON_NUMBER = /\\.|"|NaN|-?Infinity/g;

/** Python writes `NaN` and `Infinity` into JSON, as in the metrics of an Inspect log. */
function parseEntry(text: string): unknown {
  try {
    return parseJsonText(text);
  } catch (error) {
    if (!/NaN|Infinity/.test(text)) throw error;
    let isInString = false;
    return parseJsonText(
      text.replace(QUOTE_OR_NON_NUMBER, (token) => {
        if (token === '"') isInString = !isInString;
        return isInString || token === '"' ? token : 'null';
      }),
    );
  }
}

function* parsePieces(pieces: Iterable<Piece>, file: string, skipped: Skipped): Iterable<Entry> {
  for (const { bytes, line, list, isOpen } of pieces) {
    const place = { file, line };
    if (isOpen) skipped.add('rest of a file whose JSON is never closed', place);
    else if (!bytes) skipped.add(`entry ${TOO_LARGE}`, place);
    else if (!isUtf8(bytes)) {
      skipped.add('entry that is not UTF-8 text', place);
      yield brokenEntry(bytes.toString(), place);
    } else {
      // Trimming also removes the byte-order marks of files that were joined.
      const text = bytes.toString().trim();
      let value: unknown;
      try {
        if (text) value = parseEntry(text.endsWith(',') ? text.slice(0, -1) : text);
      } catch (error) {
        skipped.add(error instanceof RangeError ? error.message : 'entry that is not valid JSON', place);
        yield brokenEntry(text, place);
      }
      if (value !== undefined) yield { value, place, list };
    }
  }
}

/** A short text or a number, with its key. One that was cut short has no end, and does not match. */
const WHOLE_FIELD = /"([\w .-]{1,64})"\s{0,8}:\s{0,8}("(?:[^"\\]|\\.){0,256}"|-?\d{1,40}(?=\s*[,}]))/g;

/** Its fields may still say which conversation has lost it. Of two with one name, the first counts. */
function brokenEntry(text: string, place: LogPosition): Entry {
  const fields = Array.from(text.matchAll(WHOLE_FIELD), ([, key, value = '']) => [key, jsonIn(value)]);
  return { value: Object.fromEntries(fields.reverse()), place, isBroken: true };
}
