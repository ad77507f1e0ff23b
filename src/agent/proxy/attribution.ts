import { mapLeaves } from '../../util/json.ts';
import { memo } from '../../util/memo.ts';
import { findResult } from '../../wire/find-result.ts';
import type { CallItem, Item } from '../../wire/items.ts';
import type { ProxiedRequest } from './request.ts';
import { Turn } from './turn.ts';

/** A shorter text may stand in a prompt by chance. */
const DISTINCTIVE_LENGTH = 20;

/** What ties a request to one conversation. Texts are in the form that `toWords` gives. */
export class RequestOwner {
  readonly id: string;
  readonly scenario: string;
  /** The latest that the agent was sent. */
  turn: Turn<this> | undefined;
  /** The user's messages, the latest first. */
  readonly said: string[] = [];
  /** Calls that its model has asked for, and has not been told the results of. */
  readonly openCalls = new Set<CallItem>();
  readonly responseIds = new Set<unknown>();
  /** What its model has written in this turn, which may become the prompt of another agent. */
  handedOn: string[] = [];
  /** `waiting` is between turns. `closed` ended between turns, and `abandoned` within one. */
  state: 'waiting' | 'answering' | 'closed' | 'abandoned' = 'waiting';

  constructor(id: string, scenario: string) {
    this.id = id;
    this.scenario = scenario;
  }

  /** The agent may still be at work on it. */
  get hasEnded(): boolean {
    return this.state === 'closed' || this.state === 'abandoned';
  }

  noteMessage(message: string): void {
    this.said.unshift(toWords(message));
    this.handedOn = [];
  }

  beginTurn(): Turn<this> {
    this.state = 'answering';
    this.turn = new Turn(this, this.said[0] ?? '');
    return this.turn;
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

export interface Claim<Owner> {
  /** The conversations that the request may belong to. */
  owners: Owner[];
  /** For a request that was tied to its turn by the user's words alone: its last message. */
  text?: string;
  /** The last message of a conversation with no turn under way, if the request has that. */
  lateText?: string;
}

/** Ties requests to conversations by proof alone, and learns how much of that an agent's requests carry. */
export class Attribution {
  /** Its requests could not be told apart by their text, so only one turn is in flight. */
  isSerial = false;
  /** Undefined until a request has shown it, and false for good once one has lacked it. */
  readonly #carries: { id?: boolean; history?: boolean } = {};
  /** By a user's message: the scenarios whose turn may have sent those words as a prompt of the agent's own. */
  readonly #suspects = new Map<string, Set<string>>();
  /** Messages that a suspect's turn has been seen to send again, on its own. */
  readonly #ownPrompts = new Set<string>();
  /** It has offered its model tools while no turn was under way, so a request that comes again proves nothing. */
  #worksInBackground = false;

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

  suspect(message: string, { scenario }: RequestOwner): void {
    memo(this.#suspects, message, () => new Set()).add(scenario);
  }

  /** Its next turn has to show whether it writes another user's words itself. */
  isSuspect({ scenario }: RequestOwner): boolean {
    return [...this.#suspects.values()].some((scenarios) => scenarios.has(scenario));
  }

  isOwnPrompt(message: string): boolean {
    return this.#ownPrompts.has(message);
  }

  findOwners<Owner extends RequestOwner>(request: ProxiedRequest, all: readonly Owner[]): Claim<Owner> {
    const named = all.filter(({ id }) => request.ids.includes(id));
    if (named.length === 1) {
      this.#note('id', true);
      return { owners: named };
    }
    const answering = all.filter(({ state }) => state === 'answering');
    if (answering.length > 0) this.#note('id', false);
    const continued = preferAnswering(all.filter((one) => continues(request, one)));
    if (continued.length === 1) return { owners: continued };

    const said = request.input.flatMap((item) => (item.kind === 'user' ? toWords(item.text) : [])).reverse();
    const [latest = ''] = said;
    const late = this.#claimLate(request, findRestingOwner(latest, answering, all), answering);
    if (late) return late;
    if (this.isSerial) return { owners: answering };

    const [match, rival] = matchByText(said, continued.some(({ hasEnded }) => !hasEnded) ? continued : answering);
    const isProven = match && !rival && (answering.length <= 1 || provesOwner(said, match));
    if (!isProven) {
      if (answering.length > 1) this.#note('history', false);
      return { owners: answering };
    }
    const isUsersTurn = latest.includes(match.said[0] ?? '');
    if (isUsersTurn && match.said.length > 1)
      this.#note('history', said.length >= match.said.length && agreesWith(said, match));
    const isByWords = isUsersTurn && continued.length === 0 && !isHandedOn(latest, match);
    return { owners: [match], text: isByWords ? latest : undefined };
  }

  /** The request is late work for `resting`, or else a turn under way has written the same words itself. */
  #claimLate<Owner extends RequestOwner>(
    { tools }: ProxiedRequest,
    resting: Owner | undefined,
    answering: readonly Owner[],
  ): Claim<Owner> | undefined {
    if (!resting?.turn) return undefined;
    const lateText = resting.turn.message;
    const [only, other] = answering;
    if (!tools) return { owners: [resting] };
    this.#worksInBackground ||= !only;
    if (only && !other && !this.#worksInBackground && this.#suspects.get(lateText)?.has(only.scenario)) {
      this.#suspects.delete(lateText);
      this.#ownPrompts.add(lateText);
    }
    if (only && this.#ownPrompts.has(lateText)) return undefined;
    for (const one of answering) this.suspect(lateText, one);
    return { owners: [resting, ...answering], lateText };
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

/** A conversation with no turn under way, if the request ends with its last message and no turn is known to have written that. */
function findRestingOwner<Owner extends RequestOwner>(
  latest: string,
  answering: readonly Owner[],
  all: readonly Owner[],
): Owner | undefined {
  if (answering.some((one) => one.said.includes(latest) || isHandedOn(latest, one))) return undefined;
  const mayQuote = !answering.some(({ said }) => said.some((message) => latest.includes(message)));
  const fitting = all.filter(
    ({ state, turn }) =>
      state !== 'answering' && turn && (turn.message === latest || (mayQuote && isQuoted(turn.message, latest))),
  );
  return fitting.findLast(({ hasEnded }) => !hasEnded) ?? fitting.at(-1);
}

function isQuoted(text: string, prompt: string): boolean {
  return text.length > DISTINCTIVE_LENGTH && prompt.includes(text);
}

/** Whether the conversation's own model has written the prompt, as for a sub-agent. */
function isHandedOn(prompt: string, { handedOn }: RequestOwner): boolean {
  return handedOn.some((text) => text === prompt || isQuoted(text, prompt));
}

function preferAnswering<Owner extends RequestOwner>(owners: Owner[]): Owner[] {
  const answering = owners.filter(({ state }) => state === 'answering');
  return answering.length > 0 ? answering : owners;
}

/** `said` is the request's user messages, the latest first. */
function matchByText<Owner extends RequestOwner>(said: readonly string[], owners: readonly Owner[]): Owner[] {
  const [latest = ''] = said;
  const exact = owners.filter(
    (one) => one.said[0] === latest || (one.state === 'answering' && one.handedOn.includes(latest)),
  );
  const quoted = (one: Owner): boolean =>
    one.state === 'answering' && (latest.includes(one.said[0] ?? '') || isHandedOn(latest, one));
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
  const isProof = (text: string): boolean => text === latest || isQuoted(text, latest);
  return [message, ...owner.handedOn].some(isProof) || (before !== undefined && earlier.includes(before));
}
