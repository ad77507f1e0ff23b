import { asFields, type Fields } from '../../wire/fields.ts';
import { CallWatcher } from './call-watcher.ts';
import { wrapSharedMethod } from './shared-method.ts';

/** Mastra offers each of an agent's `agents` as a tool with such a name. */
export const SUB_AGENT_TOOL = /^agent-/;

/**
 * Has the current watcher told of each call of any Mastra agent. The `hooks` of a run would replace the agent's own and
 * miss its sub-agents, so this adds to the method that applies them.
 */
export function watchAgents(agent: object): void {
  wrapSharedMethod(agent, 'wrapToolsWithHooks', (wrapTools, tools, ownHooks) => {
    const watcher = CallWatcher.current();
    if (!watcher) return wrapTools(tools, ownHooks);
    // An agent is starting, so the call that asked it is known to hide nothing.
    for (const call of watcher.running) if (SUB_AGENT_TOOL.test(String(call.name))) call.readOnly = true;
    const hooks = {
      beforeToolCall: ({ context, toolName: name, input }: Fields) =>
        watcher.start({ id: asFields(context).toolCallId, name, input }),
      afterToolCall: ({ context, output: result, error }: Fields) =>
        watcher.end(asFields(context).toolCallId, { result, error }),
    };
    return wrapTools(wrapTools(tools, hooks), ownHooks);
  });
}
