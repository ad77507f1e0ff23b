import { digestText } from '../../util/digest.ts';
import type { Item, ModelExchange } from '../../wire/items.ts';
import { toMark } from './history.ts';
import { NumberList } from './number-list.ts';

export interface Linkable extends ModelExchange {
  responseId?: string;
  previousId?: string;
  /** It is a conversation already, and only keeps its place in the order. */
  isWhole?: true;
}

/** By the index of each exchange. */
export interface Links {
  /** -1 for the first of a conversation. */
  previous: Int32Array;
  isContinued: Uint8Array;
  /** The same request was sent again, and the later answer stands. */
  isReplaced: Uint8Array;
}

const NONE = 0;
const MAX_CANDIDATES = 20;
const ITEMS_PER_TURN = 1e6;

/**
 * Finds which exchange continues which: by `previous_response_id`, or by repeating all that came before. A log may
 * have millions, so it keeps five numbers for each, and no objects.
 */
export class LinkFinder {
  readonly #ids = new NumberList();
  readonly #previousIds = new NumberList();
  /** Hashes of the conversation after the exchange, and of the conversation that its input repeats. */
  readonly #after = new NumberList();
  readonly #before = new NumberList();
  /** Grows along a conversation, so that links by history cannot form a circle. */
  readonly #lengths = new NumberList();

  add({ input, output, responseId, previousId, isWhole }: Linkable): void {
    const items = [...input, ...output];
    this.#ids.push(hashOf(responseId));
    this.#previousIds.push(hashOf(previousId));
    this.#after.push(previousId === undefined && output.some(isFromAgent) ? hashSoFar(items) : NONE);
    // With a previous id there is no history, and the hash serves to find a second try of the request.
    if (previousId !== undefined) this.#before.push(hashOf(JSON.stringify([previousId, input])));
    else this.#before.push(isWhole ? NONE : hashSoFar(input));
    this.#lengths.push(items.filter(({ kind }) => kind === 'user').length * ITEMS_PER_TURN + items.length);
  }

  find(): Links {
    const count = this.#ids.length;
    const links = {
      previous: new Int32Array(count).fill(-1),
      isContinued: new Uint8Array(count),
      isReplaced: new Uint8Array(count),
    };
    this.#linkByHistory(links);
    this.#linkByIds(links);
    return links;
  }

  /** Two people may open with the same words and get the same answer, so each exchange is continued only once. */
  #linkByHistory({ previous, isContinued }: Links): void {
    const index = new SortedIndex(this.#after);
    /** For each group of equal hashes, how many at its start are taken. */
    const taken = new Uint32Array(previous.length);
    for (const own of previous.keys()) {
      const hash = this.#before.at(own);
      const group = this.#previousIds.at(own) === NONE ? index.find(hash) : [];
      const [first] = group;
      if (first === undefined) continue;
      let start = taken[first] ?? 0;
      while (isContinued[group[start] ?? -1]) start++;
      taken[first] = start;
      const isOpen = (other: number): boolean => !isContinued[other] && this.#lengths.at(other) < this.#lengths.at(own);
      const found = group.slice(start, start + MAX_CANDIDATES).find(isOpen);
      if (found !== undefined) [previous[own], isContinued[found]] = [found, 1];
    }
  }

  #linkByIds({ previous, isContinued, isReplaced }: Links): void {
    const byId = new SortedIndex(this.#ids);
    for (const own of previous.keys()) {
      const hash = this.#previousIds.at(own);
      const found = byId.find(hash).at(-1);
      if (found !== undefined && found !== own) [previous[own], isContinued[found]] = [found, 1];
    }
    const byRequest = new SortedIndex(this.#before);
    for (const own of previous.keys()) {
      const hash = this.#before.at(own);
      const tries = this.#previousIds.at(own) === NONE ? [] : byRequest.find(hash);
      if (tries[0] !== own) continue;
      const kept = [...tries].findLast((each) => isContinued[each]) ?? tries.at(-1);
      for (const each of tries) isReplaced[each] = Number(each !== kept);
    }
  }
}

/** Finds the places of a hash in a list, in a fraction of the memory that a Map takes. */
class SortedIndex {
  readonly #hashes: NumberList;
  readonly #order: Uint32Array;

  constructor(hashes: NumberList) {
    this.#hashes = hashes;
    this.#order = new Uint32Array(hashes.length)
      .map((_, index) => index)
      .filter((index) => hashes.at(index) !== NONE)
      .sort((a, b) => hashes.at(a) - hashes.at(b) || a - b);
  }

  find(hash: number): Uint32Array | [] {
    return hash === NONE ? [] : this.#order.subarray(this.#countBelow(hash), this.#countBelow(hash + 1));
  }

  #countBelow(hash: number): number {
    let [low, high] = [0, this.#order.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#hashes.at(this.#order[middle] ?? 0) < hash) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** 52 bits, which a number holds exactly. */
function hashOf(text: string | undefined): number {
  return text === undefined ? NONE : Number.parseInt(digestText(text).slice(0, 13), 16);
}

function isFromAgent({ kind }: Item): boolean {
  return kind === 'agent' || kind === 'call';
}

/** The agent's last act, and all that the user said before it. A repeated history may leave out the rest. */
function hashSoFar(items: readonly Item[]): number {
  const end = items.findLastIndex(isFromAgent);
  const kept = items.filter(({ kind }, index) => index === end || (index < end && kind === 'user'));
  return end < 0 ? NONE : hashOf(kept.map(toMark).join('\0'));
}
