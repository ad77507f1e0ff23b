import { AsyncLocalStorage } from 'node:async_hooks';
import type { AdapterHost, SessionStart } from './adapter.ts';
import type { AnyAnswer } from './answer.ts';

/** What the agent's code gets of its conversation. */
export interface Case
  extends Pick<SessionStart, 'conversationId' | 'context' | 'options'>,
    Pick<AdapterHost, 'signal' | 'tools' | 'callTool' | 'messages'> {
  /** The scenario's id. */
  id: string;
  /** The frozen clock, or else the time at which the conversation began. */
  now: Date;
  simulatedUser(): UserHandle;
}

/** How an agent with its own loop talks to the simulated user. Null means that the conversation is over. */
export interface UserHandle {
  /** The user's first message. Pass a greeting when the agent speaks first. */
  opening(greeting?: AnyAnswer): Promise<string | null>;
  /** Hands over the agent's answer, and gives the user's next message. */
  reply(answer: AnyAnswer): Promise<string | null>;
  /** The agent ends the conversation with this answer. */
  end(answer?: AnyAnswer): Promise<void>;
}

// On globalThis, because the user's module may have loaded another copy of this package.
const STORAGE = Symbol.for('sparring.case');
const shared = globalThis as { [STORAGE]?: AsyncLocalStorage<Case | undefined> };
shared[STORAGE] ??= new AsyncLocalStorage();
const storage = shared[STORAGE];

/** The conversation that the calling code is part of, however many run at once. */
export function currentCase(): Case {
  const current = storage.getStore();
  if (!current) throw new Error('currentCase() works only while Sparring is running a conversation with this agent.');
  return current;
}

export function caseIfAny(): Case | undefined {
  return storage.getStore();
}

/** Leaves the case for the rest of the running code, and for all that it starts. */
export function leaveCase(): void {
  storage.enterWith(undefined);
}

export function withCase<T>(current: Case | undefined, work: () => T): T {
  return storage.run(current, work);
}
