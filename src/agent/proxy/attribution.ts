import { InfrastructureError } from '../../tools/infrastructure.ts';
import { memo } from '../../util/memo.ts';
import {
  agreesWith,
  continues,
  findRestingOwner,
  hasOwnHistory,
  isHandedOn,
  matchByText,
  preferAnswering,
  provesOwner,
} from './matching.ts';
import type { ProxiedRequest } from './request.ts';
import { type RequestOwner, toWords } from './request-owner.ts';
import type { Turn, UserWords } from './turn.ts';

export const UNCLAIMED = "The agent's model got a request that could belong to any of several conversations.";
const NAME_IT = `have the agent pass on the traceparent header, or send the conversation's id in any header or as "user".`;
const TO_TELL = `To tell them apart, ${NAME_IT}`;
/** Conversations that are over are remembered, so that their late requests are not taken for another's. */
const ENDED_KEPT = 256;

interface Claim<Owner> {
  /** The conversations that the request may belong to. */
  owners: Owner[];
  /** For a request that was tied to its turn by the user's words alone. */
  words?: UserWords;
  /** The last message of a conversation with no turn under way, if the request has that. */
  lateText?: string;
}

/**
 * Ties requests to conversations by proof alone, and learns how much of that an agent's requests carry. Conversations that
 * cannot be told apart start again, one turn at a time, and one that has ended by then loses its verdict.
 */
export class Attribution<Owner extends RequestOwner> {
  /** Oldest first. */
  readonly ended: Owner[] = [];
  readonly #owners = new Set<Owner>();
  readonly #onWarning: (message: string) => void;
  /** Those whose turn was let in beside others with the same message. */
  readonly #admittedLoosely = new WeakSet<Owner>();
  /** By their last message: conversations for which a request with tools may have come after their end. */
  readonly #mayHaveGoneOn = new Map<string, Set<Owner>>();
  /** Its requests could not be told apart by their text, so only one turn is in flight. */
  #isSerial = false;
  /** Undefined until a request has shown it, and false for good once one has lacked it. */
  readonly #carries: { id?: boolean; history?: boolean } = {};
  /** By a user's message: the scenarios whose turn may have sent those words as a prompt of the agent's own. */
  readonly #suspects = new Map<string, Set<string>>();
  /** Messages that a suspect's turn has been seen to send again, on its own. */
  readonly #ownPrompts = new Set<string>();
  /** It has offered its model tools while no turn was under way, so a request that comes again proves nothing. */
  #worksInBackground = false;

  constructor(onWarning: (message: string) => void) {
    this.#onWarning = onWarning;
  }

  get openTurns(): Turn<Owner>[] {
    return [...this.#owners].flatMap(({ state, turn }) => (state === 'answering' && turn) || []);
  }

  add(owner: Owner): void {
    this.#owners.add(owner);
  }

  beginTurn(owner: Owner): Turn<Owner> {
    if (this.#carries.id || this.#carries.history) this.#admittedLoosely.add(owner);
    else this.#admittedLoosely.delete(owner);
    return owner.beginTurn();
  }

  /** Undefined unless it is in doubt whose a thread was, which only the other turn's end can settle. */
  endTurn(turn: Turn<Owner>): Promise<void> | undefined {
    turn.end();
    const others = turn.findDoubts().flatMap(({ thread, rival }) => [thread.turn.over, rival.over]);
    if (others.length === 0) return undefined;
    turn.owner.state = 'waiting';
    return Promise.all(others).then(() => {
      for (const { thread, rival } of turn.findDoubts()) {
        this.#goSerial();
        this.#suspect(thread.turn.message, rival.owner);
        for (const { owner } of [thread.turn, rival]) owner.dispute(UNCLAIMED, TO_TELL);
      }
    });
  }

  end(owner: Owner): void {
    owner.state = owner.state === 'waiting' ? 'closed' : 'abandoned';
    this.ended.push(owner);
    for (const oldest of this.ended.splice(0, this.ended.length - ENDED_KEPT)) this.#owners.delete(oldest);
  }

  /** At the run's end, when no turn is left to show that a request which looked late was its own prompt. */
  disputeLateWork(): void {
    for (const [message, alike] of this.#mayHaveGoneOn) {
      if (this.#ownPrompts.has(message)) continue;
      for (const one of alike) one.dispute(`${UNCLAIMED} It may have been late work for this one.`, TO_TELL);
    }
  }

  /** Whether the requests of two turns might look alike. */
  mayConfuse(a: RequestOwner, b: RequestOwner): boolean {
    if (this.#carries.id) return false;
    const depth = this.#carries.history ? Math.min(a.said.length, b.said.length) : 1;
    for (let back = 0; back < depth && !this.#isSerial; back++) {
      const [one = '', other = ''] = [a.said[back], b.said[back]];
      if (!one.includes(other) && !other.includes(one)) return false;
    }
    return true;
  }

  /** Its next turn has to show whether it writes another user's words itself. */
  isSuspect({ scenario }: RequestOwner): boolean {
    return [...this.#suspects.values()].some((scenarios) => scenarios.has(scenario));
  }

  /** A request with several owners has to be refused. They start again, with their turns kept further apart. */
  claim(request: ProxiedRequest): Omit<Claim<Owner>, 'lateText'> {
    const { owners, words, lateText } = this.#findOwners(request, [...this.#owners]);
    if (lateText !== undefined) this.#noteLateText(lateText, owners);
    if (owners.length > 1) {
      const isLate = owners.some(({ state }) => state !== 'answering');
      if (isLate || !owners.some((owner) => this.#admittedLoosely.has(owner))) this.#goSerial();
      for (const owner of owners) if (!owner.hasEnded) owner.fault ??= new InfrastructureError(UNCLAIMED);
    }
    return { owners, words };
  }

  #findOwners(request: ProxiedRequest, all: readonly Owner[]): Claim<Owner> {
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
    if (this.#isSerial) return { owners: answering };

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
    const words = isByWords ? { text: latest, isCertain: hasOwnHistory(said, match, answering) } : undefined;
    return { owners: [match], words };
  }

  /** The request is late work for `resting`, or else a turn under way has written the same words itself. */
  #claimLate(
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
    for (const one of answering) this.#suspect(lateText, one);
    return { owners: [resting, ...answering], lateText };
  }

  /** Conversations that ended on the same words are alike to the proxy, so what is late for one may be late for any. */
  #noteLateText(lateText: string, owners: readonly Owner[]): void {
    const alike = this.ended.filter(({ turn, state }) => state === 'closed' && turn?.message === lateText);
    if (new Set([...owners, ...alike]).size === 1) return;
    for (const one of alike) memo(this.#mayHaveGoneOn, lateText, () => new Set()).add(one);
  }

  #suspect(message: string, { scenario }: Owner): void {
    memo(this.#suspects, message, () => new Set()).add(scenario);
  }

  #goSerial(): void {
    if (this.#isSerial) return;
    this.#isSerial = true;
    this.#onWarning(`${UNCLAIMED} From now on the agent gets one turn at a time. To run them side by side, ${NAME_IT}`);
  }

  #note(what: 'id' | 'history', isCarried: boolean): void {
    this.#carries[what] = isCarried && this.#carries[what] !== false;
  }
}
