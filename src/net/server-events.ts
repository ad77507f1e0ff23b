import { createParser } from 'eventsource-parser';
import { jsonIn } from '../util/exact-json.ts';
import { isObject } from '../util/json.ts';

export interface StreamEvent {
  /** The `type` in its data, or else the event's name. */
  kind: string;
  name?: string;
  /** JSON, or else the text as it came. */
  data: unknown;
}

/** Collects server-sent events as they come, to know when a server that stays connected has finished. */
export class EventStream {
  readonly #events: StreamEvent[] = [];
  #isDone = false;
  readonly #parser = createParser({
    onEvent: ({ event, data }) => {
      if (data !== '[DONE]' && !this.#isDone) this.#events.push(parseEvent(data, event));
      this.#isDone ||= data === '[DONE]' || event === 'done' || event === 'end';
    },
  });

  /** True once the server has said that it is done. */
  feed(text: string): boolean {
    this.#parser.feed(text);
    return this.#isDone;
  }

  get isDone(): boolean {
    return this.#isDone;
  }

  /** Also with a last event that lacks its blank line. */
  all(): StreamEvent[] {
    this.feed('\n\n');
    return this.#events;
  }
}

export function parseEvent(text: string, name?: string): StreamEvent {
  const parsed = /^\s*[{"]|^\s*\[\s*\{/.test(text) ? jsonIn(text) : undefined;
  const type = isObject(parsed) ? (parsed.type ?? parsed.event) : undefined;
  return { kind: typeof type === 'string' ? type : (name ?? 'message'), name, data: parsed ?? text };
}
