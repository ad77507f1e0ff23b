import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs';
import { parseStored, readChunks } from '../util/files.ts';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 10;
const BLOCK_BYTES = 1 << 15;

/**
 * The values of a JSON Lines file of ours. A last line with no line end was cut short by a crash, and is left out.
 * Only the lines `containing` a text are parsed.
 */
export function* readLines<T>(file: string, containing = ''): Generator<T> {
  if (!existsSync(file)) return;
  const decoder = new TextDecoder();
  let rest = '';
  let line = 0;
  for (const chunk of readChunks(file)) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const text of lines) {
      line++;
      if (text.includes(containing)) yield parseStored<T>(text, file, line);
    }
  }
}

/** Reads single lines by their place. It keeps the last block, because a report reads thousands of lines in a row. */
export class LineReader {
  readonly #file: string;
  #block = Buffer.alloc(0);
  #start = 0;
  #end = 0;

  constructor(file: string) {
    this.#file = file;
  }

  at<T>([offset, length]: readonly [number, number]): T {
    if (offset < this.#start || offset + length > this.#end) this.#readBlock(offset, Math.max(length, BLOCK_BYTES));
    const end = Math.min(offset + length, this.#end);
    return parseStored(this.#block.toString('utf8', offset - this.#start, end - this.#start), this.#file);
  }

  #readBlock(offset: number, size: number): void {
    if (this.#block.length !== size) this.#block = Buffer.allocUnsafe(size);
    const descriptor = openSync(this.#file, 'r');
    try {
      this.#end = offset + readSync(descriptor, this.#block, 0, size, offset);
      this.#start = offset;
    } finally {
      closeSync(descriptor);
    }
  }
}

/** A line that was appended survives the process being killed once `flush` has returned. */
export class LineWriter {
  readonly #descriptor: number;
  #written: number;
  #pending = Buffer.allocUnsafe(BLOCK_BYTES);
  pendingBytes = 0;

  constructor(file: string) {
    this.#descriptor = openSync(file, 'a+');
    this.#written = endOfLastLine(this.#descriptor);
    ftruncateSync(this.#descriptor, this.#written);
  }

  append(json: string): [offset: number, length: number] {
    // A character takes at most three bytes. Encoding into place spares a pass to count them, and a copy.
    const needed = this.pendingBytes + json.length * 3 + 1;
    if (needed > this.#pending.length) this.#pending = Buffer.concat([this.#pending], needed + BLOCK_BYTES);
    const [offset, bytes] = [this.#written + this.pendingBytes, this.#pending.write(json, this.pendingBytes)];
    this.pendingBytes = this.#pending.writeUInt8(NEWLINE, this.pendingBytes + bytes);
    return [offset, bytes];
  }

  flush(): void {
    try {
      if (this.pendingBytes > 0) writeFileSync(this.#descriptor, this.#pending.subarray(0, this.pendingBytes));
      this.#written += this.pendingBytes;
    } catch (error) {
      // A partly written line would corrupt the next one that is appended.
      ftruncateSync(this.#descriptor, this.#written);
      throw error;
    } finally {
      if (this.#pending.length > CHUNK_BYTES) this.#pending = Buffer.allocUnsafe(BLOCK_BYTES);
      this.pendingBytes = 0;
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

function endOfLastLine(descriptor: number): number {
  for (let end = fstatSync(descriptor).size; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const chunk = Buffer.allocUnsafe(end - start);
    readSync(descriptor, chunk, 0, chunk.length, start);
    const newline = chunk.lastIndexOf(NEWLINE);
    if (newline >= 0) return start + newline + 1;
  }
  return 0;
}
