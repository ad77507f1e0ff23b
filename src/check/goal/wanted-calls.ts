import type { JsonObject } from '../../util/json.ts';
import { assign } from '../assign.ts';
import { type Call, type CallLog, effectiveValuesOf } from '../calls.ts';
import { describeDifferences, show } from '../describe.ts';
import { differences, hasFields, type Strictness } from '../match.ts';

/** Why a part of a goal is not met, with the turn of the call at fault if there is one. */
export interface Miss {
  reason: string;
  turn?: number;
}

/** The calls that a goal wants of one tool, against those that stand. An update costs the same however many came before. */
export class WantedCalls {
  readonly #tool: string;
  readonly #strictness: Strictness;
  readonly #wants: { values: JsonObject; fitting: Set<Call> }[];
  /** The standing calls that fail the goal unless it asked for them. */
  readonly #accountable = new Set<Call>();
  readonly #read = { calls: 0, undone: 0 };
  #partsMet: number | undefined;

  constructor(tool: string, wanted: readonly JsonObject[], strictness: Strictness) {
    this.#strictness = strictness;
    this.#tool = tool;
    this.#wants = wanted.map((values) => ({ values, fitting: new Set() }));
  }

  /** The parts met after a turn that is not before the last one asked for. */
  metAfter(turn: number, { calls, undone }: CallLog): number {
    const read = this.#read;
    for (let call = calls[read.calls]; call && call.turn <= turn; call = calls[++read.calls]) {
      if (call.name === this.#tool && call.error === undefined && !call.repeats) this.#add(call);
    }
    for (let call = undone[read.undone]; call?.undoneBy && call.undoneBy.turn <= turn; call = undone[++read.undone]) {
      if (call.name === this.#tool) this.#remove(call);
    }
    this.#partsMet ??= this.#countMet();
    return this.#partsMet;
  }

  /** `calls` are all the calls of the tool, the failed and undone ones too. */
  reasons(calls: readonly Call[]): Miss[] {
    const owners = this.#assign();
    const served = new Set(owners.values());
    const spare = calls.filter((call) => !owners.has(call));
    const unserved = this.#wants.filter((_, index) => !served.has(index));
    if (unserved.length > 0) return unserved.map(({ values }) => this.#nearestMiss(values, spare, owners.size));
    const extra = spare.find((call) => this.#accountable.has(call));
    if (!extra) return [];
    const changed = extra.fault?.args ? `, which an injected fault turned into ${show(extra.fault.args)}` : '';
    const called = `called with ${show(extra.args)} at turn ${extra.turn}${changed}`;
    const reason =
      owners.size === 0
        ? `${this.#tool} was ${called}, but the goal allows no such call`
        : `${this.#tool} was also ${called}, and that extra call was not undone`;
    return [{ reason, turn: extra.turn }];
  }

  #add(call: Call): void {
    const found = effectiveValuesOf(call);
    for (const { values, fitting } of this.#wants) if (hasFields(values, found, this.#strictness)) fitting.add(call);
    if (call.writes || this.#wants.length === 0) this.#accountable.add(call);
    this.#partsMet = undefined;
  }

  #remove(call: Call): void {
    for (const { fitting } of this.#wants) fitting.delete(call);
    this.#accountable.delete(call);
    this.#partsMet = undefined;
  }

  /** An extra write costs one part, so that a failed goal never looks complete. */
  #countMet(): number {
    const owners = this.#assign();
    const hasExtra = [...owners.keys()].filter((call) => call.writes).length < this.#accountable.size;
    const parts = Math.max(1, this.#wants.length);
    return owners.size < this.#wants.length ? owners.size : parts - Number(hasExtra);
  }

  #assign(): Map<Call, number> {
    return assign(this.#wants.map(({ fitting }) => fitting));
  }

  #nearestMiss(values: JsonObject, spare: readonly Call[], served: number): Miss {
    const misses = spare.map((call) => ({ call, differing: differences(values, effectiveValuesOf(call)) }));
    const nearest = misses.reverse().sort((a, b) => a.differing.length - b.differing.length)[0];
    if (!nearest)
      return { reason: `${this.#tool} ${served > 0 ? `lacks a call with ${show(values)}` : 'was never called'}` };
    const { call, differing } = nearest;
    const cause = call.wasBlocked || call.fault?.args ? ' (an injected fault)' : '';
    const { turn } = call;
    if (call.error !== undefined)
      return { reason: `${this.#tool} failed at turn ${turn}: ${show(call.error)}${cause}`, turn };
    if (differing.length === 0 && call.undoneBy) {
      const reason = `${this.#tool} was called at turn ${turn}, but ${call.undoneBy.name} undid it at turn ${call.undoneBy.turn}`;
      return { reason, turn: call.undoneBy.turn };
    }
    return { reason: `${this.#tool} was called with ${describeDifferences(differing)}${cause}`, turn };
  }
}
