import type { Message } from '../record/messages.ts';
import type { RecordEvent, ToolEvent } from '../record/record.ts';

/** The record while it is being written. Nothing that the agent holds leads here. */
export class Transcript {
  readonly events: RecordEvent[] = [];
  /** The visible text. */
  readonly messages: Message[] = [];
  turn = 0;
  readonly #onEvent: (event: RecordEvent) => void;
  #isClosed = false;

  constructor(onEvent: (event: RecordEvent) => void) {
    this.#onEvent = onEvent;
  }

  add(event: RecordEvent): void {
    if (this.#isClosed) return;
    if (event.type === 'user') this.turn = event.turn;
    this.events.push(event);
    if (event.type === 'user') this.messages.push(Object.freeze({ role: 'user', content: event.text }));
    if (event.type === 'agent') this.messages.push(Object.freeze({ role: 'assistant', content: event.text }));
    this.#onEvent(event);
  }

  /** Holds a call's place, so that parallel calls are recorded in the order made, whichever finishes first. */
  reserve(unfinished: ToolEvent): (finished: ToolEvent) => void {
    const index = this.events.push(unfinished) - 1;
    return (finished) => {
      if (this.#isClosed) return;
      this.events[index] = finished;
      this.#onEvent(finished);
    };
  }

  /** The events since the user's last message. */
  thisTurn(): RecordEvent[] {
    return this.events.slice(this.events.findLastIndex((event) => event.type === 'user') + 1);
  }

  /** Work that was abandoned may still finish later, and must not change a record that has been scored. */
  close(): void {
    this.#isClosed = true;
  }
}
