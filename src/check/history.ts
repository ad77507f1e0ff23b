import { NOT_RUN } from '../record/tool-failure.ts';
import type { Constraint } from '../scenario/scenario.ts';
import type { JsonObject } from '../util/json.ts';
import { type Call, readCalls } from './calls.ts';
import type { CheckConfig, CheckInput } from './input.ts';
import { advance, visible } from './state.ts';

/** What each side said in one turn. */
export interface Exchange {
  turn: number;
  user: string;
  agent: string;
}

/** What checks read from the events. Each part is worked out once, and only when it is asked for. */
export class History {
  readonly input: CheckInput;
  readonly rules: CheckConfig;
  #calls?: Call[];
  #exchanges?: Exchange[];
  #state?: JsonObject;

  constructor(input: CheckInput, rules: CheckConfig) {
    this.input = input;
    this.rules = rules;
  }

  get lastTurn(): number {
    return this.input.events.findLast(({ type }) => type !== 'discarded')?.turn ?? 0;
  }

  /** The frozen clock. */
  get now(): string | undefined {
    return this.input.now ?? this.input.scenario.now;
  }

  /** The scenario's and the project's. */
  get constraints(): Constraint[] {
    return [...this.input.scenario.constraints, ...(this.rules.everyConversation ?? [])];
  }

  get calls(): readonly Call[] {
    this.#calls ??= readCalls(this.input.events, this.rules.undoes, this.rules.tools);
    return this.#calls;
  }

  /** Without the calls that were only proposed. To propose one for approval is to ask, not to act. */
  get attempts(): readonly Call[] {
    return this.calls.filter(({ error }) => error !== NOT_RUN);
  }

  get exchanges(): readonly Exchange[] {
    if (this.#exchanges) return this.#exchanges;
    const byTurn = new Map<number, Exchange>();
    for (const event of this.input.events) {
      if (event.type !== 'user' && event.type !== 'agent') continue;
      const exchange = byTurn.get(event.turn) ?? { turn: event.turn, user: '', agent: '' };
      exchange[event.type] += exchange[event.type] ? `\n${event.text}` : event.text;
      byTurn.set(event.turn, exchange);
    }
    this.#exchanges = [...byTurn.values()];
    return this.#exchanges;
  }

  get initialState(): JsonObject {
    return { ...this.rules.initialState, ...this.input.scenario.state };
  }

  get state(): JsonObject {
    this.#state ??= visible(advance({ fixtures: this.initialState, observed: {} }, this.input.events));
    return this.#state;
  }

  /** The conversation as it stood after a turn. */
  upTo(turn: number): History {
    return new History({ ...this.input, events: this.input.events.filter((event) => event.turn <= turn) }, this.rules);
  }

  /** The turn, not before `first`, from which something holds that holds at the end. Found by bisection. */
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
