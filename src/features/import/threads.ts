import type { Item, ModelExchange } from '../../wire/items.ts';
import { inOrder, type Order } from './formats/order.ts';
import { MessageHistory } from './history.ts';
import type { Found, LogPosition } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { Spool } from './spool.ts';

/** An entry that is only a part of a conversation: one message, or one call with the history that it repeats. */
export interface Part {
  format: string;
  id?: string;
  place: LogPosition;
  order: Order;
  content: Item[] | ModelExchange;
}

/** Gathers the entries of one file that belong to one conversation. */
export class Threads {
  readonly #parts = new Spool<Part>();
  readonly #skipped: Skipped;

  constructor(skipped: Skipped) {
    this.#skipped = skipped;
  }

  /** Parts without an id belong together when they are in the same list. */
  add(part: Part, list?: number): void {
    this.#parts.add(part.id === undefined ? `list ${list}` : `id ${part.id}`, part);
  }

  *drain(): Iterable<Found> {
    for (const key of this.#parts.keys()) {
      const parts = inOrder(this.#parts.take(key), (reason, { place }) => this.#skipped.add(reason, place));
      const history = new MessageHistory();
      const items: Item[] = [];
      for (const { content, place } of parts) {
        const added = Array.isArray(content)
          ? content
          : parts.length > 1
            ? history.add(content, false)
            : [...content.input, ...content.output];
        for (const item of added) {
          if (item.kind === 'omitted') this.#skipped.add(item.reason, place);
          else items.push(item);
        }
      }
      if (parts[0]) yield { format: parts[0].format, id: parts[0].id, items, place: parts[0].place };
    }
  }

  close(): void {
    this.#parts.close();
  }
}
