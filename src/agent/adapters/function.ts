import { text } from '../../config/fields.ts';
import { importFunction } from '../../config/module.ts';
import type { Message } from '../../record/messages.ts';
import { type AgentAdapter, defineAdapter } from '../adapter.ts';
import type { AnyAnswer } from '../answer.ts';
import { type Case, currentCase } from '../case.ts';

/** What an agent is given for one turn. */
export interface AgentInput extends Pick<Case, 'tools' | 'context' | 'now' | 'conversationId' | 'options' | 'signal'> {
  /** The user's latest message. Empty when the agent is asked for its greeting. */
  message: string;
  /** The visible text so far, ending with `message`. */
  messages: Message[];
}

export type Agent = (input: AgentInput) => AnyAnswer | Promise<AnyAnswer>;

const capabilities = { keepsState: false };

export const functionDefinition = defineAdapter({
  description: 'A module whose default export answers one turn. Sparring runs the loop.',
  schema: text,
  capabilities: () => capabilities,
  module: (reference) => reference,
  load: async (reference, { root, speaksFirst }) =>
    functionAdapter(await importFunction<Agent>(reference, root), speaksFirst),
});

export function functionAdapter(agent: Agent, speaksFirst = false): AgentAdapter {
  return {
    capabilities,
    async open({ history }) {
      const { tools, context, now, conversationId, options, signal, messages } = currentCase();
      const send = (message: string): ReturnType<Agent> =>
        agent({ message, messages: messages(), tools, context, now, conversationId, options, signal });
      return { greeting: speaksFirst && history.length === 0 ? await send('') : undefined, send };
    },
  };
}
