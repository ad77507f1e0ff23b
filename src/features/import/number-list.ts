const BLOCK = 1 << 14;

/** Grows in blocks outside the JavaScript heap. A long array there makes the collector allow several times its size. */
export class NumberList {
  length = 0;
  readonly #blocks: Float64Array[] = [];

  push(value: number): void {
    const block = this.#blocks[Math.floor(this.length / BLOCK)] ?? new Float64Array(BLOCK);
    if (this.length % BLOCK === 0) this.#blocks.push(block);
    block[this.length++ % BLOCK] = value;
  }

  /** 0 outside the list. */
  at(index: number): number {
    return this.#blocks[Math.floor(index / BLOCK)]?.[index % BLOCK] ?? 0;
  }
}
