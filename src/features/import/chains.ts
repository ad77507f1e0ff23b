import { MessageHistory } from './history.ts';
import { type Linkable, LinkFinder } from './links.ts';
import type { Found, LogPosition } from './logged.ts';
import { NumberList } from './number-list.ts';
import type { Skipped } from './skipped.ts';
import { SpoolFile } from './spool.ts';

/** A request and its answer, or a trace, that names no conversation. */
export interface LoneExchange extends Linkable {
  format: string;
  id?: string;
  place: LogPosition;
}

/** Joins exchanges that continue each other into conversations. */
export class Chains {
  readonly #file = new SpoolFile<LoneExchange>();
  /** Where each exchange ends in the file. */
  readonly #ends = new NumberList();
  readonly #links = new LinkFinder();

  add(exchange: LoneExchange): void {
    this.#file.append(exchange);
    this.#ends.push(this.#file.size);
    this.#links.add(exchange);
  }

  /** A conversation for each exchange that nothing continues. */
  *join(skipped: Skipped): Iterable<Found> {
    const { previous, isContinued, isReplaced } = this.#links.find();
    for (const last of previous.keys()) {
      if (isContinued[last]) continue;
      const path = new Set<number>();
      for (let index = last; index >= 0 && !path.has(index); index = previous[index] ?? -1) {
        path.add(index);
        if (isReplaced[last]) break;
      }
      const exchanges = this.#file.read(
        [...path].reverse().flatMap((index) => [this.#ends.at(index - 1), this.#ends.at(index)]),
      );
      const [first, second] = exchanges;
      if (!first) continue;
      const { format, id, place, previousId } = first;
      if (isReplaced[last]) {
        skipped.add('alternative answer', place);
        continue;
      }
      if (previousId !== undefined) skipped.add('start of a conversation, whose response is not in the log', place);
      const history = new MessageHistory();
      if (second) for (const exchange of exchanges) history.add(exchange, false);
      yield { format, id, place, items: second ? history.items : [...first.input, ...first.output] };
    }
  }

  close(): void {
    this.#file.close();
  }
}
