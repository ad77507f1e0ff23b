import { digestText } from '../../util/digest.ts';
import { memo } from '../../util/memo.ts';
import type { Item, ModelExchange } from '../../wire/items.ts';
import { MessageHistory, toMark } from './history.ts';
import type { Found, LogPosition } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { Spool } from './spool.ts';

/** A request and its answer, or a trace, that names no conversation. */
export interface LoneExchange extends ModelExchange {
  format: string;
  id?: string;
  place: LogPosition;
  responseId?: string;
  previousId?: string;
  /** It is a conversation already, and only keeps its place in the order. */
  isWhole?: true;
}

/** What is kept in memory of an exchange. */
interface Link {
  index: number;
  /** Of the conversation after it, and of the conversation that its input repeats. */
  digest: string | undefined;
  repeats: string | undefined;
  /** Grows along a conversation, so that links cannot form a circle. */
  length: number;
  previousId?: string;
  previous?: Link;
  next?: Link;
  isReplaced?: true;
}

const MAX_CANDIDATES = 20;
const ITEMS_PER_TURN = 1e6;

/** Joins exchanges that continue each other: by `previous_response_id`, or by repeating all that came before. */
export class Chains {
  readonly #spool = new Spool<LoneExchange>();
  readonly #links: Link[] = [];
  readonly #byResponse = new Map<string, Link>();

  add(exchange: LoneExchange): void {
    const { input, output, responseId, previousId } = exchange;
    const items = [...input, ...output];
    const link: Link = {
      index: this.#links.length,
      digest: output.some(isFromAgent) ? digestSoFar(items) : undefined,
      // The same request to the same response is a second try, so there the digest is of the request.
      repeats: previousId === undefined ? digestSoFar(input) : digestText(JSON.stringify([previousId, input])),
      length: items.filter(({ kind }) => kind === 'user').length * ITEMS_PER_TURN + items.length,
      previousId,
    };
    if (exchange.isWhole) link.repeats = undefined;
    this.#spool.add(String(link.index), exchange);
    this.#links.push(link);
    if (responseId !== undefined) this.#byResponse.set(responseId, link);
  }

  /** A conversation for each exchange that nothing continues. */
  *join(skipped: Skipped): Iterable<Found> {
    this.#linkByIds();
    this.#linkByHistory();
    for (const last of this.#links) {
      if (last.next) continue;
      const path = new Set<Link>();
      for (let link: Link | undefined = last; link && !path.has(link); link = link.previous) path.add(link);
      const exchanges = [...path].reverse().flatMap(({ index }) => this.#spool.read(String(index)));
      const [first, second] = exchanges;
      if (!first) continue;
      const { format, id, place, previousId } = first;
      if (last.isReplaced) {
        skipped.add('alternative answer', exchanges.at(-1)?.place ?? place);
        continue;
      }
      if (previousId !== undefined) skipped.add('start of a conversation, whose response is not in the log', place);
      const history = new MessageHistory();
      if (second) for (const exchange of exchanges) history.add(exchange, false);
      yield { format, id, place, items: second ? history.items : [...first.input, ...first.output] };
    }
  }

  close(): void {
    this.#spool.close();
  }

  #linkByIds(): void {
    const tries = new Map<string | undefined, Link[]>();
    for (const link of this.#links) {
      if (link.previousId === undefined) continue;
      const previous = this.#byResponse.get(link.previousId);
      if (!previous || previous === link) continue;
      [link.previous, previous.next] = [previous, link];
      memo(tries, link.repeats, () => []).push(link);
    }
    for (const same of tries.values()) {
      const kept = same.findLast(({ next }) => next) ?? same.at(-1);
      for (const link of same) if (link !== kept) link.isReplaced = true;
    }
  }

  /** Two people may open with the same words and get the same answer, so each exchange is continued only once. */
  #linkByHistory(): void {
    const open = new Map<string | undefined, Link[]>();
    for (const link of this.#links.toReversed()) if (link.digest) memo(open, link.digest, () => []).push(link);
    for (const link of this.#links) {
      const candidates = link.previousId === undefined ? open.get(link.repeats) : undefined;
      const previous = candidates?.slice(-MAX_CANDIDATES).findLast(({ length }) => length < link.length);
      if (!candidates || !previous) continue;
      candidates.splice(candidates.lastIndexOf(previous), 1);
      [link.previous, previous.next] = [previous, link];
    }
  }
}

function isFromAgent({ kind }: Item): boolean {
  return kind === 'agent' || kind === 'call';
}

/** The agent's last act, and all that the user said before it. A repeated history may leave out the rest. */
function digestSoFar(items: readonly Item[]): string | undefined {
  const end = items.findLastIndex(isFromAgent);
  const kept = items.filter(({ kind }, index) => index === end || (index < end && kind === 'user'));
  return end < 0 ? undefined : digestText(JSON.stringify(kept.map(toMark)));
}
