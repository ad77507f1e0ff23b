import { Fault } from '../util/fault.ts';
import type { AdapterContext, AgentAdapter } from './adapter.ts';

/** Sees from outside what an agent in another process does. */
export interface Observer {
  /** What that process needs in its environment. */
  variables(): Promise<Record<string, string>>;
  wrap(adapter: AgentAdapter): AgentAdapter;
}

export interface ObserverContext extends AdapterContext {
  readOnlyTools: readonly string[];
  hasTraces: boolean;
}

/** An agent that is never seen at work has not been connected, and would pass every check on what it must not call. */
export class ConnectionCheck {
  readonly #message: string;
  #hasSeen = false;
  #unseen = 0;

  constructor(message: string) {
    this.#message = message;
  }

  note(): void {
    this.#hasSeen = true;
  }

  /** At the end of a conversation. One or two may have been answered without a model. */
  check(): void {
    if (this.#hasSeen) return;
    const halts = ++this.#unseen >= 3 ? 'bad_input' : undefined;
    throw new Fault('infrastructure_error', this.#message, { halts, errorCode: 'bad_setup' });
  }
}
