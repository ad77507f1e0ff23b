import type { Answer } from '../conversation/answer.ts';
import type { Case } from '../conversation/case.ts';
import type { Message } from '../record/messages.ts';

/** What an agent is given for one turn. */
export interface AgentInput extends Pick<Case, 'tools' | 'context' | 'now' | 'conversationId' | 'options' | 'signal'> {
  /** The user's latest message. Empty when the agent is asked for its greeting. */
  message: string;
  /** The visible text so far, ending with `message`. */
  messages: Message[];
}

export type Agent = (input: AgentInput) => Answer | Promise<Answer>;

/** The agent under test, however it is reached. */
export interface System {
  /** Holds one whole conversation, through the case's handle. */
  talk(current: Case): unknown;
  /** Frees what the adapter holds, after the run. */
  close?(): Promise<void>;
}

/** Sparring's own loop. */
export async function converse(current: Case, agent: Agent, { speaksFirst = false } = {}): Promise<void> {
  const { tools, context, now, conversationId, options, signal } = current;
  const answer = (message: string): Answer | Promise<Answer> =>
    agent({ message, messages: current.messages(), tools, context, now, conversationId, options, signal });
  const user = current.simulatedUser();
  let message = await user.opening(speaksFirst ? await answer('') : undefined);
  while (message !== null) message = await user.reply(await answer(message));
}
