import canonicalize from 'canonicalize';
import type { Item, ModelExchange } from '../../wire/items.ts';

const USER = 'user:';
const RESULT = 'result';

/** A mark identifies an item when a later call repeats it. Ids and results are left out, because frameworks rewrite them between calls. */
export function toMark(item: Item): string | undefined {
  if (item.kind === 'user' || item.kind === 'agent') return `${item.kind}:${item.text.trim()}`;
  if (item.kind === 'call') return `call:${item.name}:${canonicalize(item.args)}`;
  return item.kind === 'result' ? RESULT : undefined;
}

function listMarks(items: readonly Item[]): string[] {
  return items.map(toMark).filter((mark) => mark !== undefined);
}

function isFromAgent(mark: string): boolean {
  return mark !== RESULT && !mark.startsWith(USER);
}

/**
 * One conversation, put together from calls that each repeat all of it so far, its latest part, only its text, or
 * none of it.
 */
export class MessageHistory {
  readonly items: Item[] = [];
  readonly #marks: string[] = [];
  readonly #lastSeenAt = new Map<string, number>();
  #hasPrompt = false;

  /** Whether the input repeats anything that the agent has said or done here. */
  isContinuedBy(input: readonly Item[]): boolean {
    return listMarks(input).some((mark) => isFromAgent(mark) && this.#lastSeenAt.has(mark));
  }

  /**
   * Adds what is new in a call, and returns it. Within one request, a question that is asked again is a retry; in a
   * later request, it is the user repeating themselves.
   */
  add({ input, output }: ModelExchange, sameRequest: boolean): Item[] {
    const [repeated, resumeAt] = this.#align(listMarks(input), sameRequest);
    const added: Item[] = [];
    let seen = 0;
    let position = resumeAt;
    let isNew = this.#marks.length === 0;
    let unplaced: Item[] = [];
    for (const item of [...input, ...output]) {
      const mark = toMark(item);
      if (item.kind === 'system') {
        if (!this.#hasPrompt) added.push(item);
      } else if (mark === undefined) (isNew ? added : unplaced).push(item);
      else if (seen++ < repeated) unplaced = [];
      else if (!isNew && this.#marks[position] === mark) {
        position++;
        unplaced = [];
      } else {
        isNew = true;
        added.push(...unplaced.splice(0), item);
        this.#lastSeenAt.set(mark, this.#marks.push(mark) - 1);
      }
    }
    if (!isNew) added.push(...unplaced.filter((item) => output.includes(item)));
    this.#hasPrompt ||= added.some((item) => item.kind === 'system');
    for (const item of added) this.items.push(item);
    return added;
  }

  /** How many of the input's marks are old, and where in the history the last of them ends. */
  #align(input: readonly string[], sameRequest: boolean): [number, number] {
    const known = this.#marks;
    let shared = 0;
    while (shared < input.length && input[shared] === known[shared]) shared++;
    const repeatsAgent = input.some(isFromAgent);
    if (repeatsAgent && (shared === known.length || shared === input.length)) return [shared, shared];
    const anchor = input.findLastIndex((mark) => isFromAgent(mark) && this.#lastSeenAt.has(mark));
    if (anchor >= 0) return [anchor + 1, (this.#lastSeenAt.get(input[anchor] ?? '') ?? 0) + 1];
    if (repeatsAgent && shared > 0) return [shared, shared];
    if (!sameRequest && !known.at(-1)?.startsWith(USER)) return [0, known.length];
    let question = known.findLastIndex((mark) => mark.startsWith(USER));
    while (known[question - 1]?.startsWith(USER) && known[question] !== input[0]) question--;
    return [0, Math.max(question, 0)];
  }
}
