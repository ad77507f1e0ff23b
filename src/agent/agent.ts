import type { Message } from '../record/messages.ts';
import type { AiSdkResult, Answer } from './answer.ts';
import { type Case, currentCase as engineCase } from './case.ts';

/** What a system may answer with. `withOwnTools` makes a plain answer of it before anything else sees it. */
export type AnyAnswer = Answer | AiSdkResult | Response;

/** The handle as a system holds it. Null means that the conversation is over. */
export interface SystemHandle {
  /** The user's first message. Pass a greeting when the agent speaks first. */
  opening(greeting?: AnyAnswer): Promise<string | null>;
  /** Hands over the agent's answer, and gives the user's next message. */
  reply(answer: AnyAnswer): Promise<string | null>;
  /** The agent ends the conversation with this answer. */
  end(answer?: AnyAnswer): Promise<void>;
}

export interface SystemCase extends Case {
  simulatedUser(): SystemHandle;
}

/** The conversation that the calling code is part of, however many run at once. */
export const currentCase: () => SystemCase = engineCase;

/** What an agent is given for one turn. */
export interface AgentInput extends Pick<Case, 'tools' | 'context' | 'now' | 'conversationId' | 'options' | 'signal'> {
  /** The user's latest message. Empty when the agent is asked for its greeting. */
  message: string;
  /** The visible text so far, ending with `message`. */
  messages: Message[];
}

export type Agent = (input: AgentInput) => AnyAnswer | Promise<AnyAnswer>;

/** The agent under test, however it is reached. */
export interface System {
  /** Holds one whole conversation, through the case's handle. */
  talk(current: Case): unknown;
  /** Frees what the adapter holds, after the run. */
  close?(): Promise<void>;
}

/** Sparring's own loop. */
export async function runTurns(current: SystemCase, agent: Agent, { speaksFirst = false } = {}): Promise<void> {
  const { tools, context, now, conversationId, options, signal } = current;
  const answer = (message: string): AnyAnswer | Promise<AnyAnswer> =>
    agent({ message, messages: current.messages(), tools, context, now, conversationId, options, signal });
  const user = current.simulatedUser();
  let message = await user.opening(speaksFirst ? await answer('') : undefined);
  while (message !== null) message = await user.reply(await answer(message));
}
