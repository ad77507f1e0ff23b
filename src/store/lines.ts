import { closeSync, existsSync, fstatSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs';
import { parseStored, readChunks } from '../util/files.ts';

const CHUNK_BYTES = 1 << 20;
const NEWLINE = 10;

/** The values of a JSON Lines file of ours. A last line with no line end was cut short by a crash, and is left out. */
export function* readLines<T>(file: string): Generator<T> {
  if (!existsSync(file)) return;
  const decoder = new TextDecoder();
  let rest = '';
  let line = 0;
  for (const chunk of readChunks(file)) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const text of lines) yield parseStored<T>(text, file, ++line);
  }
}

export function readLineAt<T>(file: string, [offset, length]: readonly [number, number]): T {
  const [bytes = ''] = readChunks(file, length, offset);
  return parseStored(bytes.toString(), file);
}

/** Appends each value at once, so that it survives the process being killed. */
export class LineWriter {
  readonly #descriptor: number;
  #size: number;

  constructor(file: string) {
    this.#descriptor = openSync(file, 'a+');
    this.#size = endOfLastLine(this.#descriptor);
    ftruncateSync(this.#descriptor, this.#size);
  }

  append(value: unknown): [offset: number, length: number] {
    const line = `${JSON.stringify(value)}\n`;
    const offset = this.#size;
    try {
      writeFileSync(this.#descriptor, line);
    } catch (error) {
      // A partly written line would corrupt the next one that is appended.
      ftruncateSync(this.#descriptor, offset);
      throw error;
    }
    this.#size += Buffer.byteLength(line);
    return [offset, this.#size - offset - 1];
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
