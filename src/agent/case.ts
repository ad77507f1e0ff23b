import { AsyncLocalStorage } from 'node:async_hooks';
import type { ModelReply } from '../model/model.ts';
import type { Message } from '../record/messages.ts';
import type { ToolEvent } from '../record/record.ts';
import type { AgentTools, Tool } from '../tools/tool.ts';
import type { JsonObject } from '../util/json.ts';
import type { Answer } from './answer.ts';

/** All that the system under test gets of a conversation. Nothing here leads to the persona, goal or facts. */
export interface Case {
  /** The scenario's id. */
  id: string;
  /** New for every conversation, also for one that starts again. */
  conversationId: string;
  tools: AgentTools;
  context: JsonObject;
  /** The frozen clock, or else the time at which the conversation began. */
  now: Date;
  /** `system.options` from the project file. */
  options: JsonObject;
  /** Aborts when the conversation is given up. */
  signal: AbortSignal;
  simulatedUser(): SimulatedUser;
  /** A copy of the visible text so far. */
  messages(): Message[];
  /** In a fork: the tool calls that led to each answer that was restored from the record. */
  restoredCalls?: ToolEvent[][];
  /** For an adapter that calls the agent's model itself, so that the run stores what the provider reports. */
  onModelReply?(reply: ModelReply): void;
  /** For an adapter that gets an answer in pieces. If the turn fails, what `read` gives then is recorded. */
  setPartialAnswer(read: () => unknown): void;
  /** Runs a tool that the project does not declare, as if it did. */
  callTool(name: string, tool: Tool, args: unknown): Promise<unknown>;
}

// On globalThis, because the user's module may have loaded another copy of this package.
const STORAGE = Symbol.for('sparring.case');
const shared = globalThis as { [STORAGE]?: AsyncLocalStorage<Case | undefined> };
shared[STORAGE] ??= new AsyncLocalStorage();
const storage = shared[STORAGE];

/** The conversation that the calling code is part of, however many run at once. */
export function currentCase(): Case {
  const current = storage.getStore();
  if (!current) throw new Error('currentCase() works only while Sparring is running a conversation with this system.');
  return current;
}

export function caseIfAny(): Case | undefined {
  return storage.getStore();
}

/** For the rest of the running code, and all that it starts. */
export function leaveCase(): void {
  storage.enterWith(undefined);
}

export function withCase<T>(current: Case | undefined, work: () => T): T {
  return storage.run(current, work);
}

/** The handle: the only way to talk to a simulated user. Null means that the conversation is over. */
export interface SimulatedUser {
  /** The user's first message. Pass a greeting when the agent speaks first. */
  opening(greeting?: Answer): Promise<string | null>;
  /** Hands over the agent's answer, and gives the user's next message. */
  reply(answer: Answer): Promise<string | null>;
  /** The agent ends the conversation with this answer. */
  end(answer?: Answer): Promise<void>;
}
