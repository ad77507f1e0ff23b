import { mapLeaves } from '../../util/json.ts';
import { findResult } from '../../wire/find-result.ts';
import type { CallItem, Item } from '../../wire/items.ts';
import type { ProxiedRequest } from './request.ts';
import { Turn } from './turn.ts';

/** What ties a request to one conversation. Texts are in the form that `toWords` gives. */
export abstract class RequestOwner {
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
  /** Ends the turn once the agent has answered. Until then, its requests would be taken for another's. */
  fault: unknown;

  constructor(id: string, scenario: string) {
    this.id = id;
    this.scenario = scenario;
  }

  /** Its calls may have been credited to another conversation, or another's to it. It starts again if it still can. */
  abstract dispute(reason: string, advice: string): void;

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
export function toWords(text: string): string {
  return ` ${text.toLowerCase()} `.replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ');
}
