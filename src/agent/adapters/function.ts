import { text } from '../../config/fields.ts';
import { importExport, resolveReference } from '../../config/module.ts';
import type { Message } from '../../record/messages.ts';
import { type AdapterContext, type AdapterHost, type AgentAdapter, defineAdapter } from '../adapter.ts';
import type { AnyAnswer } from '../answer.ts';
import { type Case, currentCase } from '../case.ts';
import { frameworkOfAgent } from '../frameworks/detect.ts';
import type { Framework } from '../frameworks/framework.ts';
import { watchImported, watchTurn } from '../frameworks/watch-imported.ts';
import { GREETING_CUE } from '../session.ts';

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
  description: "A module that exports a function which answers one turn, or a framework's agent.",
  schema: text,
  capabilities: () => capabilities,
  // A framework's history holds tool calls and pending approvals, which the visible text cannot put back.
  keepsState: async (reference, root) => Boolean(frameworkOfAgent(await importAgent(reference, root))),
  module: (reference) => reference,
  async load(reference, context) {
    const agent = await importAgent(reference, context.root);
    const framework = await frameworkOfAgent(agent)?.load();
    const { file } = resolveReference(reference, context.root);
    const isWatched = await watchImported(file, context.onWarning);
    if (framework) return frameworkAdapter(framework, agent as never, file, context);
    return functionAdapter(agent as Agent, context.speaksFirst, isWatched ? watchTurn : undefined);
  },
});

function importAgent(reference: string, root: string): Promise<object> {
  const isAgent = (value: unknown): value is object => typeof value === 'function' || Boolean(frameworkOfAgent(value));
  return importExport(reference, root, "a function or a framework's agent", isAgent);
}

function frameworkAdapter(framework: Framework, agent: never, file: string, context: AdapterContext): AgentAdapter {
  const { speaksFirst, interrupts } = context;
  return {
    async open(start, host) {
      const send = await host.untimed(framework.open(agent, { start, host, file, interrupts }));
      return { greeting: speaksFirst && start.history.length === 0 ? await send(GREETING_CUE) : undefined, send };
    },
  };
}

export function functionAdapter(agent: Agent, speaksFirst = false, onTurn?: (host: AdapterHost) => void): AgentAdapter {
  return {
    capabilities,
    async open({ history }, host) {
      const { tools, context, now, conversationId, options, signal, messages } = currentCase();
      const send = (message: string): ReturnType<Agent> => {
        onTurn?.(host);
        return agent({ message, messages: messages(), tools, context, now, conversationId, options, signal });
      };
      return { greeting: speaksFirst && history.length === 0 ? await send('') : undefined, send };
    },
  };
}
