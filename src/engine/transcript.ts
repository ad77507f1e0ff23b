import type { ShownMessage } from '../record/messages.ts';
import type { RecordEvent, TimeSpan, ToolEvent, UserEvent } from '../record/record.ts';
import { RecordSize } from './record-size.ts';

/** The record while it is being written. The agent has no reference to it. */
export class Transcript {
  readonly events: RecordEvent[] = [];
  /** The visible text. */
  readonly messages: ShownMessage[] = [];
  readonly userEvents: UserEvent[] = [];
  readonly userCalls: ToolEvent[] = [];
  /** From 2, once the user has come back. */
  visit: number | undefined;
  /** The tool calls that have begun and not finished. */
  readonly unfinished = new Set<ToolEvent>();
  turn = 0;
  /** Only where the calls of any other tool may have gone unseen. */
  toolsOffered: string[] | undefined;
  /** Gets what the agent does once the record is closed. */
  onLate: (events: RecordEvent[]) => void = () => {};
  readonly #size = new RecordSize();
  readonly #onEvent: (event: RecordEvent) => void;
  readonly #onGrowth: (size: RecordSize) => void;
  readonly #startedAt = performance.now();
  #isClosed = false;

  /** `onGrowth` comes before an event is kept, and may close the transcript to refuse it. */
  constructor(onEvent: (event: RecordEvent) => void, onGrowth: (size: RecordSize) => void = () => {}) {
    this.#onEvent = onEvent;
    this.#onGrowth = onGrowth;
  }

  add(given: RecordEvent): void {
    const event = this.#inVisit(given);
    if (!this.#admits(event)) return;
    if (event.type === 'user') {
      this.turn = event.turn;
      this.userEvents.push(event);
    }
    this.events.push(event);
    if (event.type === 'tool' && event.by === 'user') this.userCalls.push(event);
    if (event.type === 'user' || event.type === 'agent') {
      const { text: content, parts, visit } = event;
      const role = event.type === 'user' ? 'user' : 'assistant';
      this.messages.push(Object.freeze(parts || visit ? { role, content, parts, visit } : { role, content }));
    }
    this.#onEvent(event);
  }

  /** For what the agent does after the conversation has ended. */
  addLate(events: RecordEvent[]): void {
    if (!this.#isClosed) for (const event of events) this.add(event);
    else if (events.length > 0) this.onLate(events);
  }

  /**
   * Reserves a call's place, so that parallel calls are recorded in the order made, whichever finishes first.
   * Throws where the call or its result is refused, so that the agent never gets what the record lacks.
   */
  reserve(call: ToolEvent): (finished: ToolEvent) => void {
    const unfinished = this.#inVisit(call);
    const refused = (): Error => new Error(`The conversation is over, so ${unfinished.name} has no result.`);
    if (!this.#admits(unfinished)) throw refused();
    const index = this.events.push(unfinished) - 1;
    this.unfinished.add(unfinished);
    return (outcome) => {
      const finished = unfinished.visit ? { ...outcome, visit: unfinished.visit } : outcome;
      if (!this.#admits(finished, unfinished)) throw refused();
      this.unfinished.delete(unfinished);
      this.events[index] = finished;
      this.#onEvent(finished);
    };
  }

  /** From `start`, a reading of `performance.now()`, until now. */
  spanSince(start: number): TimeSpan {
    return [Math.round(start - this.#startedAt), Math.round(performance.now() - this.#startedAt)];
  }

  /** The events since the user's last message. */
  thisTurn(): RecordEvent[] {
    return this.events.slice(this.events.findLastIndex((event) => event.type === 'user') + 1);
  }

  /** Work that was abandoned may still finish later, and must not change a record that has been scored. */
  close(): void {
    this.#isClosed = true;
  }

  #inVisit<Event extends RecordEvent>(event: Event): Event {
    return this.visit ? { ...event, visit: this.visit } : event;
  }

  #admits(event: RecordEvent, replaced?: RecordEvent): boolean {
    if (this.#isClosed) return false;
    this.#size.add(event, replaced);
    this.#onGrowth(this.#size);
    return !this.#isClosed;
  }
}
