import { untilAborted } from './async.ts';

/** Lets items in as they come, but never beside one that they conflict with, nor ahead of it. */
export class Gate<Item> {
  readonly inside = new Set<Item>();
  readonly #waiting = new Map<Item, () => void>();
  readonly #conflict: (a: Item, b: Item) => boolean;

  constructor(conflict: (a: Item, b: Item) => boolean) {
    this.#conflict = conflict;
  }

  /** Undefined when there is no wait. Call `leave` however it ends. */
  enter(item: Item, signal: AbortSignal): Promise<void> | undefined {
    if (this.#isFree(item, [...this.#waiting.keys()])) return void this.inside.add(item);
    return untilAborted(signal, () => new Promise((admit) => this.#waiting.set(item, admit)));
  }

  leave(item: Item): void {
    this.inside.delete(item);
    this.#waiting.delete(item);
    this.admitWaiting();
  }

  /** Call when what conflicts has changed. */
  admitWaiting(): void {
    const ahead: Item[] = [];
    for (const [item, admit] of this.#waiting) {
      if (this.#isFree(item, ahead)) {
        this.#waiting.delete(item);
        this.inside.add(item);
        admit();
      } else ahead.push(item);
    }
  }

  #isFree(item: Item, ahead: readonly Item[]): boolean {
    for (const other of this.inside) if (this.#conflict(item, other)) return false;
    return !ahead.some((other) => this.#conflict(item, other));
  }
}
