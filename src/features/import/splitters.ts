import { MEBIBYTE } from '../../config/text.ts';

export const MAX_ENTRY_BYTES = 128 * MEBIBYTE;

/** The bytes of one JSON value, not yet parsed. */
export interface Piece {
  /** Absent when they were past the limit, and so were not kept. */
  bytes?: Buffer;
  line: number;
  /** Which of the file's top-level arrays holds it. */
  list?: number;
  /** The file ended inside it. */
  isOpen?: boolean;
}

/** Cuts a stream of bytes into values, and collects one that spans chunks, up to the limit. */
export abstract class Splitter {
  #parts: Buffer[] = [];
  #size = 0;

  abstract push(chunk: Buffer): Iterable<Piece>;
  abstract end(): Piece[];

  protected collect(part: Buffer): void {
    this.#size += part.length;
    if (this.#size > MAX_ENTRY_BYTES) this.#parts = [];
    else if (part.length > 0) this.#parts.push(part);
  }

  protected takeBytes(): Buffer | undefined {
    const [parts, size] = [this.#parts, this.#size];
    this.#parts = [];
    this.#size = 0;
    if (size > MAX_ENTRY_BYTES) return undefined;
    return parts.length === 1 ? parts[0] : Buffer.concat(parts);
  }
}

/** JSON Lines. A broken line harms no other. */
export class LineSplitter extends Splitter {
  #line = 0;

  *push(chunk: Buffer): Iterable<Piece> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.collect(chunk.subarray(start, end));
      start = end + 1;
      yield* this.end();
    }
    this.collect(chunk.subarray(start));
  }

  end(): Piece[] {
    return [{ bytes: this.takeBytes(), line: ++this.#line }];
  }
}

const NEWLINE = 0x0a;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/**
 * JSON documents, one after another. A top-level array is cut into its elements, so its size has no limit. This only
 * finds where values end, and leaves them to `JSON.parse`, which is many times faster than a streaming parser.
 */
export class DocumentSplitter extends Splitter {
  #line = 1;
  #lists = 0;
  #inList = false;
  /** The line on which the current value began, or 0 between values. */
  #startLine = 0;
  #depth = 0;
  #inString = false;
  #escaped = false;

  *push(chunk: Buffer): Iterable<Piece> {
    for (let start = this.#findStart(chunk, 0); start < chunk.length; ) {
      const end = this.#findEnd(chunk, start);
      this.collect(chunk.subarray(start, end));
      if (end === undefined) return;
      yield this.#take();
      start = this.#findStart(chunk, end);
    }
  }

  end(): Piece[] {
    if (this.#startLine > 0) return [{ ...this.#take(), isOpen: this.#depth > 0 || this.#inString || this.#inList }];
    return this.#inList ? [{ line: this.#line, isOpen: true }] : [];
  }

  #take(): Piece {
    const line = this.#startLine;
    this.#startLine = 0;
    return { bytes: this.takeBytes(), line, list: this.#inList ? this.#lists : undefined };
  }

  #findStart(chunk: Buffer, from: number): number {
    let index = from;
    for (; this.#startLine === 0 && index < chunk.length; index++) {
      const byte = chunk[index] ?? 0;
      if (byte === NEWLINE) this.#line++;
      else if (byte === OPEN_LIST && !this.#inList) {
        this.#inList = true;
        this.#lists++;
      } else if (byte === CLOSE_LIST) this.#inList = false;
      else if (byte !== COMMA && byte > SPACE) {
        this.#startLine = this.#line;
        return index;
      }
    }
    return index;
  }

  #findEnd(chunk: Buffer, from: number): number | undefined {
    for (let index = from; index < chunk.length; index++) {
      const byte = chunk[index];
      if (this.#inString) {
        if (this.#escaped) this.#escaped = false;
        else if (byte === BACKSLASH) this.#escaped = true;
        else if (byte === QUOTE) this.#inString = false;
      } else if (byte === QUOTE) this.#inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.#depth++;
      else if (this.#depth === 0) {
        if (byte === COMMA || byte === CLOSE_LIST || byte === NEWLINE) return index;
      } else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --this.#depth === 0) return index + 1;
      if (byte === NEWLINE) this.#line++;
    }
    return undefined;
  }
}
