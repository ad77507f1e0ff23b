import { isUtf8 } from 'node:buffer';
import { createReadStream, statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { MEBIBYTE } from '../../config/text.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import { jsonIn, parseJsonText } from '../../util/exact-json.ts';
import { looksLikeTable, readCsv } from './formats/csv.ts';
import type { Entry, LogFile } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { DocumentSplitter, LineSplitter, MAX_ENTRY_BYTES, type Piece, type Splitter } from './splitters.ts';

const CHUNK_BYTES = 256 * 1024;
const LINES_SAMPLED = 20;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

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
  return jsonIn(line) !== undefined;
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

const NATURAL_ORDER = new Intl.Collator('en', { numeric: true });

/** The files that paths, folders and globs name, each once. Folders and globs pass over hidden files. */
export async function findLogs(patterns: readonly string[], cwd: string): Promise<LogFile[]> {
  const found = new Map<string, LogFile>();
  for (const pattern of patterns) {
    const paths = await expand(pattern, cwd);
    if (paths.length === 0) throw new InputError(`No file matches "${pattern}" in ${cwd}.`);
    for (const path of paths.map((each) => resolve(each)).sort(NATURAL_ORDER.compare)) {
      const inside = relative(cwd, path);
      const name = inside.startsWith(`..${sep}`) || isAbsolute(inside) ? path : inside;
      found.set(path, { path, name: name.replaceAll(sep, '/'), size: statSync(path).size });
    }
  }
  return [...found.values()];
}

async function expand(pattern: string, cwd: string): Promise<string[]> {
  const path = resolve(cwd, pattern);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isDirectory()) return [path];
  const { glob } = await import('tinyglobby');
  const options = { absolute: true, ignore: ['**/node_modules/**'] };
  return stats ? glob('**', { ...options, cwd: path }) : glob(pattern.replaceAll(sep, '/'), { ...options, cwd });
}
