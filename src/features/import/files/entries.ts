import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { MEBIBYTE } from '../../../config/text.ts';
import { InputError, messageOf } from '../../../util/errors.ts';
import { parseJsonText } from '../../../util/exact-json.ts';
import { looksLikeTable, readCsv } from '../formats/csv.ts';
import type { LogPosition } from '../logged.ts';
import type { Skipped } from '../skipped.ts';
import { DocumentSplitter } from './document-splitter.ts';
import type { LogFile } from './find.ts';
import { LineSplitter, MAX_ENTRY_BYTES, type Piece, type Splitter } from './pieces.ts';

const CHUNK_BYTES = 256 * 1024;
const LINES_SAMPLED = 20;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** A line of JSON Lines, an element of a top-level array, a whole document or a table's row. */
export interface Entry {
  value: unknown;
  place: LogPosition;
  /** Which of the file's top-level arrays holds it. */
  list?: number;
  format?: string;
}

/** A file's entries, a chunk's worth at a time. The layout is told from the first chunk, never from the name. */
export async function* readEntries(file: LogFile, skipped: Skipped): AsyncGenerator<Iterable<Entry>> {
  let splitter: Splitter | undefined;
  for await (let chunk of readChunks(file)) {
    if (!splitter) {
      if (chunk.subarray(0, 3).equals(BYTE_ORDER_MARK)) chunk = chunk.subarray(3);
      const head = chunk.toString();
      splitter = splitterFor(head);
      if (!splitter) return yield await readOther(file, head, skipped);
    }
    yield parsePieces(splitter.push(chunk), file.name, skipped);
  }
  if (splitter) yield parsePieces(splitter.end(), file.name, skipped);
  else skipped.add('empty file', { file: file.name });
}

async function* readChunks({ path, name }: LogFile): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path, { highWaterMark: CHUNK_BYTES });
  } catch (cause) {
    throw new InputError({ file: name, message: `This cannot be read: ${messageOf(cause)}` }, { cause });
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
  try {
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}

async function readOther(file: LogFile, head: string, skipped: Skipped): Promise<Iterable<Entry>> {
  if (looksLikeTable(head)) return readCsv(file, skipped);
  const reason = head.includes('\0')
    ? 'file that is not UTF-8 text'
    : 'file that is neither JSON nor a table of messages';
  skipped.add(head.trim() ? reason : 'empty file', { file: file.name });
  return [];
}

function* parsePieces(pieces: Iterable<Piece>, file: string, skipped: Skipped): Iterable<Entry> {
  for (const { bytes, line, list, isOpen } of pieces) {
    const place = { file, line };
    if (isOpen) skipped.add('rest of a file whose JSON is never closed', place);
    else if (!bytes) skipped.add(`entry over the limit of ${MAX_ENTRY_BYTES / MEBIBYTE} MiB`, place);
    else if (!isUtf8(bytes)) skipped.add('entry that is not UTF-8 text', place);
    else {
      // Trimming also removes the byte-order marks of files that were joined.
      const text = bytes.toString().trim();
      let value: unknown;
      try {
        if (text) value = parseJsonText(text.endsWith(',') ? text.slice(0, -1) : text);
      } catch (error) {
        skipped.add(error instanceof RangeError ? error.message : 'entry that is not valid JSON', place);
      }
      if (value !== undefined) yield { value, place, list };
    }
  }
}
