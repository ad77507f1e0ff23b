import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, readSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const MAX_BUFFERED_BYTES = 1 << 20;

/** Groups values by key in a temporary file, because the parts of one conversation may lie anywhere in a large log. */
export class Spool<T> {
  /** For each key, the start and the end of each stretch of the file that holds its values. */
  readonly #ranges = new Map<string, number[]>();
  readonly #file = new SpoolFile<T>();

  add(key: string, value: T): void {
    const start = this.#file.size;
    this.#file.append(value);
    const ranges = this.#ranges.get(key);
    if (!ranges) this.#ranges.set(key, [start, this.#file.size]);
    else if (ranges.at(-1) === start) ranges[ranges.length - 1] = this.#file.size;
    else ranges.push(start, this.#file.size);
  }

  /** In the order of their first values. */
  keys(): Iterable<string> {
    return this.#ranges.keys();
  }

  /** Removes and returns a key's values, in the order in which they came. */
  take(key: string): T[] {
    const ranges = this.#ranges.get(key) ?? [];
    this.#ranges.delete(key);
    return this.#file.read(ranges);
  }

  close(): void {
    this.#file.close();
  }
}

/** A temporary file of values, which is made when it is first needed. */
export class SpoolFile<T> {
  /** In bytes. */
  size = 0;
  #descriptor: number | undefined;
  #buffered: string[] = [];
  #written = 0;

  append(value: T): void {
    const text = `${JSON.stringify(value)},`;
    this.size += Buffer.byteLength(text);
    this.#buffered.push(text);
    if (this.size - this.#written > MAX_BUFFERED_BYTES) this.#flush();
  }

  /** `ranges` has the start and the end of each stretch to read. */
  read(ranges: readonly number[]): T[] {
    const descriptor = this.#flush();
    let text = '';
    for (let index = 0; index < ranges.length; index += 2) {
      const [start = 0, end = 0] = ranges.slice(index, index + 2);
      const bytes = Buffer.allocUnsafe(end - start);
      text += bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, bytes.length, start));
    }
    return JSON.parse(`[${text.slice(0, -1)}]`);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #flush(): number {
    if (this.#descriptor === undefined) {
      const path = join(tmpdir(), `sparring-import-${randomUUID()}`);
      this.#descriptor = openSync(path, 'ax+', 0o600);
      // An unlinked file vanishes with the process, however that ends, so people's messages are not left on disk.
      rmSync(path);
    }
    if (this.#buffered.length > 0) appendFileSync(this.#descriptor, this.#buffered.join(''));
    this.#buffered = [];
    this.#written = this.size;
    return this.#descriptor;
  }
}
