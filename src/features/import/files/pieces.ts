import { MEBIBYTE } from '../../../config/text.ts';

export const MAX_ENTRY_BYTES = 128 * MEBIBYTE;
export const NEWLINE = 10;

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

/** Cuts a stream of bytes into values. */
export interface Splitter {
  push(chunk: Buffer): Iterable<Piece>;
  end(): Iterable<Piece>;
}

/** Collects a value that spans chunks, up to the limit. */
export class PendingBytes {
  #parts: Buffer[] = [];
  #size = 0;

  add(part: Buffer): void {
    this.#size += part.length;
    if (this.#size > MAX_ENTRY_BYTES) this.#parts = [];
    else if (part.length > 0) this.#parts.push(part);
  }

  take(): Buffer | undefined {
    const [parts, size] = [this.#parts, this.#size];
    this.#parts = [];
    this.#size = 0;
    if (size > MAX_ENTRY_BYTES) return undefined;
    return parts.length === 1 ? parts[0] : Buffer.concat(parts);
  }
}

/** JSON Lines. A broken line harms no other. */
export class LineSplitter implements Splitter {
  readonly #pending = new PendingBytes();
  #line = 0;

  *push(chunk: Buffer): Iterable<Piece> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#pending.add(chunk.subarray(start, end));
      start = end + 1;
      yield* this.end();
    }
    this.#pending.add(chunk.subarray(start));
  }

  end(): Piece[] {
    return [{ bytes: this.#pending.take(), line: ++this.#line }];
  }
}
