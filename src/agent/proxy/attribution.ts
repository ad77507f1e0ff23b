import { mapLeaves } from '../../util/json.ts';
import { findResult } from '../../wire/find-result.ts';
import type { CallItem, Item } from '../../wire/items.ts';
import type { ProxiedRequest } from './request.ts';

/** A shorter text may stand in a prompt by chance. */
const DISTINCTIVE_LENGTH = 20;

/** What ties a request to one conversation. Texts are in the form that `toWords` gives. */
export class RequestOwner {
  readonly id: string;
  /** The user's messages, the latest first. */
  readonly said: string[] = [];
  /** Calls that its model has asked for, and has not been told the results of. */
  readonly openCalls = new Set<CallItem>();
  readonly responseIds = new Set<unknown>();
  /** What its model has written in this turn, which may become the prompt of another agent. */
  handedOn: string[] = [];
  /** `waiting` is between turns. `closed` ended between turns, and `abandoned` within one. */
  state: 'waiting' | 'answering' | 'closed' | 'abandoned' = 'waiting';

  constructor(id: string) {
    this.id = id;
  }

  /** The agent may still be at work on it. */
  get hasEnded(): boolean {
    return this.state === 'closed' || this.state === 'abandoned';
  }

  noteMessage(message: string): void {
    this.said.unshift(toWords(message));
    this.handedOn = [];
  }

  noteRequest({ input }: ProxiedRequest): void {
    for (const call of this.openCalls) if (findResult(call, input) >= 0) this.openCalls.delete(call);
  }

  noteReply(id: unknown, output: readonly Item[]): void {
    if (id) this.responseIds.add(id);
    for (const item of output) {
      if (item.kind === 'call') this.openCalls.add(item);
      mapLeaves(item.kind === 'call' ? item.args : item.kind === 'agent' ? item.text : null, (leaf) => {
        if (typeof leaf === 'string') this.handedOn.push(toWords(leaf));
        return leaf;
      });
    }
  }
}

/** Words between single spaces, so that one text contains another whatever a template does to its layout. */
function toWords(text: string): string {
  return ` ${text.toLowerCase()} `.replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ');
}

/** Ties requests to conversations by proof alone, and learns how much of that an agent's requests carry. */
export class Attribution {
  /** Its requests could not be told apart by their text, so only one turn is in flight. */
  isSerial = false;
  /** Undefined until a request has shown it, and false for good once one has lacked it. */
  readonly #carries: { id?: boolean; history?: boolean } = {};

  /** Whether turns are kept apart by their latest message alone. */
  get isStrict(): boolean {
    return !this.#carries.id && !this.#carries.history;
  }

  /** Whether the requests of two turns might look alike. */
  mayConfuse(a: RequestOwner, b: RequestOwner): boolean {
    if (this.#carries.id) return false;
    const depth = this.#carries.history ? Math.min(a.said.length, b.said.length) : 1;
    for (let back = 0; back < depth && !this.isSerial; back++) {
      const [one = '', other = ''] = [a.said[back], b.said[back]];
      if (!one.includes(other) && !other.includes(one)) return false;
    }
    return true;
  }

  /** The conversations that a request may belong to. */
  findOwners<Owner extends RequestOwner>(request: ProxiedRequest, all: readonly Owner[]): Owner[] {
    const named = all.filter(({ id }) => request.ids.includes(id));
    if (named.length === 1) {
      this.#note('id', true);
      return named;
    }
    const answering = all.filter(({ state }) => state === 'answering');
    if (answering.length > 0) this.#note('id', false);
    const continued = preferAnswering(all.filter((one) => continues(request, one)));
    if (continued.length === 1) return continued;

    const said = request.input.flatMap((item) => (item.kind === 'user' ? toWords(item.text) : [])).reverse();
    const open = all.filter(({ hasEnded }) => !hasEnded);
    const ended = findEndedOwner(said[0] ?? '', open, all);
    if (ended) return [ended];
    if (this.isSerial) return answering;

    const [match, rival] = matchByText(said, continued.some(({ hasEnded }) => !hasEnded) ? continued : open);
    const isProven = match && !rival && (answering.length <= 1 || provesOwner(said, match));
    if (!isProven) {
      if (answering.length > 1) this.#note('history', false);
      return answering;
    }
    const isUsersTurn = said[0]?.includes(match.said[0] ?? '');
    if (isUsersTurn && match.said.length > 1)
      this.#note('history', said.length >= match.said.length && agreesWith(said, match));
    return [match];
  }

  #note(what: 'id' | 'history', isCarried: boolean): void {
    this.#carries[what] = isCarried && this.#carries[what] !== false;
  }
}

function continues({ body, input }: ProxiedRequest, { responseIds, openCalls }: RequestOwner): boolean {
  if (responseIds.has(body?.previous_response_id)) return true;
  if (openCalls.size === 0) return false;
  const lastAnswer = input.findLastIndex(({ kind }) => kind === 'agent' || kind === 'call');
  return [...openCalls].some((call) => findResult(call, input) > lastAnswer);
}

/** A conversation that is over, if the request ends with its last message and no open one can have written that. */
function findEndedOwner<Owner extends RequestOwner>(
  latest: string,
  open: readonly Owner[],
  all: readonly Owner[],
): Owner | undefined {
  if (open.some(({ said, handedOn }) => said.includes(latest) || handedOn.includes(latest))) return undefined;
  return all.findLast(({ hasEnded, said }) => hasEnded && said[0] === latest);
}

function preferAnswering<Owner extends RequestOwner>(owners: Owner[]): Owner[] {
  const answering = owners.filter(({ state }) => state === 'answering');
  return answering.length > 0 ? answering : owners;
}

/** `said` is the request's user messages, the latest first. */
function matchByText<Owner extends RequestOwner>(said: readonly string[], owners: readonly Owner[]): Owner[] {
  const [latest = ''] = said;
  const isQuoted = (text: string): boolean => text.length > DISTINCTIVE_LENGTH && latest.includes(text);
  const exact = owners.filter(
    (one) => one.said[0] === latest || (one.state === 'answering' && one.handedOn.includes(latest)),
  );
  const quoted = (one: Owner): boolean =>
    one.state === 'answering' && (latest.includes(one.said[0] ?? '') || one.handedOn.some(isQuoted));
  const matches = preferAnswering(exact.length > 0 ? exact : owners.filter(quoted));
  const agreeing = matches.length > 1 ? matches.filter((one) => agreesWith(said, one)) : matches;
  return agreeing.length > 0 ? agreeing : matches;
}

/** As far back as both go. An agent may send only the end of its history, or put examples before it. */
function agreesWith(said: readonly string[], owner: RequestOwner): boolean {
  return owner.said.every((message, back) => back === 0 || (said[back] ?? message).includes(message));
}

function provesOwner(said: readonly string[], owner: RequestOwner): boolean {
  const [latest = '', earlier = latest] = said;
  const [message = '', before] = owner.said;
  const isProof = (text: string): boolean =>
    text === latest || (text.length > DISTINCTIVE_LENGTH && latest.includes(text));
  return [message, ...owner.handedOn].some(isProof) || (before !== undefined && earlier.includes(before));
}
