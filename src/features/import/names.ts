import { basename, extname } from 'node:path';
import type { Found } from './logged.ts';

const NUMBERED = /^(.*)~(\d+)$/s;

/** Gives each conversation a name that no other has with the same replicate. Made-up names cost no memory. */
export class Names {
  readonly #given = new Set<string>();
  readonly #lastNumbers = new Map<string, number>();

  /** The log's own id, with `~2` on its second use. Without one, the file's name and a number. */
  next({ id, replicate = 0, place: { file } }: Found): string {
    const keyOf = (name: string): string => (replicate === 0 ? name : `${name}\0${replicate}`);
    if (id !== undefined && !this.#given.has(keyOf(id))) {
      const [, stem = '', number] = NUMBERED.exec(id) ?? [];
      if (!(Number(number) <= (this.#lastNumbers.get(keyOf(stem)) ?? 0))) {
        this.#given.add(keyOf(id));
        return id;
      }
    }
    const stem = id ?? basename(file, extname(file));
    let number = this.#lastNumbers.get(keyOf(stem)) ?? (id === undefined ? 0 : 1);
    do number++;
    while (this.#given.has(keyOf(`${stem}~${number}`)));
    this.#lastNumbers.set(keyOf(stem), number);
    return `${stem}~${number}`;
  }
}
