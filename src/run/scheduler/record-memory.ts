import { getHeapStatistics } from 'node:v8';

/** A record is copied several times on its way to the disk, and small values take more room than their text. */
const HEAP_BYTES_PER_CHARACTER = 16;

/** Shares the heap between the records of the conversations under way. */
export class RecordMemory {
  #used = 0;
  readonly #max = getHeapStatistics().heap_size_limit / HEAP_BYTES_PER_CHARACTER;

  /** Notes a record's new size. False if it should make room, being one of `sharers` that do not fit together. */
  resize(record: { characters: number }, characters: number, sharers: number): boolean {
    this.#used += characters - record.characters;
    record.characters = characters;
    if (sharers <= 1) return true;
    // A small conversation is not the cause, and would gain nothing by waiting.
    return this.#used <= this.#max || characters < this.#max / sharers;
  }
}
