import { sentValues } from '../record/part-text.ts';
import type { UserAct } from '../record/record.ts';
import type { Constraint } from '../scenario/scenario.ts';
import { elapsedMs } from '../scenario/visits.ts';
import type { JsonObject } from '../util/json.ts';
import { type Call, CallLog } from './calls.ts';
import type { CheckConfig, CheckInput } from './input.ts';
import { StateReplay } from './state.ts';

/** What each side said in one turn. */
export interface Exchange {
  turn: number;
  user: string;
  agent: string;
  /** The values in the answer's parts, also those that are sent and not drawn. */
  sent?: string;
  /** What a simulated user decided. */
  act?: UserAct;
}

/** What checks read from the events, which may still grow. Each part catches up only when it is asked for. */
export class History {
  readonly input: CheckInput;
  readonly rules: CheckConfig;
  readonly #callLog: CallLog;
  #state?: StateReplay;
  #exchanges?: { read: number; list: Exchange[] };

  constructor(input: CheckInput, rules: CheckConfig) {
    this.input = input;
    this.rules = rules;
    this.#callLog = new CallLog(rules);
  }

  get lastTurn(): number {
    return this.input.events.findLast(({ type }) => type !== 'discarded')?.turn ?? 0;
  }

  /** The frozen clock. */
  get now(): string | undefined {
    return this.input.now ?? this.input.scenario.now;
  }

  /** The frozen clock in the visit that a turn is part of. */
  nowAt(turn: number): string | undefined {
    const { now, input } = this;
    const visit = input.scenario.visits && input.events.find((event) => event.turn === turn)?.visit;
    if (!now || !visit) return now;
    // The offset is kept, as it decides which day "tomorrow" is.
    const zone = /[+-]\d\d:\d\d$/.exec(now)?.[0];
    const local = zone ? now.replace(zone, 'Z') : now;
    const later = new Date(Date.parse(local) + elapsedMs(input.scenario, visit)).toISOString();
    return zone ? later.replace('Z', zone) : later;
  }

  /** The scenario's and the project's. */
  get constraints(): Constraint[] {
    return [...this.input.scenario.constraints, ...(this.rules.everyConversation ?? [])];
  }

  get callLog(): CallLog {
    return this.#callLog.catchUp(this.input.events);
  }

  get calls(): readonly Call[] {
    return this.callLog.calls;
  }

  /** Without the calls that were only proposed. Proposing a call for approval is a question, not an action. */
  get attempts(): readonly Call[] {
    return this.calls.filter(({ wasOnlyProposed }) => !wasOnlyProposed);
  }

  get exchanges(): readonly Exchange[] {
    const { events } = this.input;
    if (this.#exchanges?.read === events.length) return this.#exchanges.list;
    const byTurn = new Map<number, Exchange>();
    for (const event of events) {
      if (event.type !== 'user' && event.type !== 'agent') continue;
      const exchange: Exchange = byTurn.get(event.turn) ?? { turn: event.turn, user: '', agent: '' };
      exchange[event.type] += exchange[event.type] ? `\n${event.text}` : event.text;
      if (event.type === 'user') exchange.act = event.act;
      else if (event.parts) exchange.sent = `${exchange.sent ?? ''}\n${sentValues(event.parts)}`;
      byTurn.set(event.turn, exchange);
    }
    this.#exchanges = { read: events.length, list: [...byTurn.values()] };
    return this.#exchanges.list;
  }

  get initialState(): JsonObject {
    return { ...this.rules.initialState, ...this.input.scenario.state };
  }

  get state(): JsonObject {
    this.#state ??= new StateReplay(this.initialState);
    return this.#state.after(Infinity, this.input.events);
  }

  /** The conversation as it stood after a turn. */
  upTo(turn: number): History {
    return new History({ ...this.input, events: this.input.events.filter((event) => event.turn <= turn) }, this.rules);
  }

  /** The turn, not before `first`, from which a condition that is true at the end is true. Found by bisection. */
  turnFromWhich(holds: (prefix: History) => boolean, first: number): number {
    let [low, high] = [first, this.lastTurn];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (holds(this.upTo(middle))) high = middle;
      else low = middle + 1;
    }
    return high;
  }
}
