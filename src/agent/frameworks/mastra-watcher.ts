import { randomUUID } from 'node:crypto';
import { importBeside } from '../../config/module.ts';
import { NOT_RUN } from '../../record/no-result.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import type { Method } from '../tool-kinds.ts';
import { CallWatcher } from './call-watcher.ts';
import { wrapSharedMethod } from './shared-method.ts';

/** Mastra offers each of an agent's `agents` as a tool with such a name. */
export const SUB_AGENT_TOOL = /^agent-/;

type Class = { prototype: object };

export async function watch(file: string): Promise<void> {
  const { Agent } = await importBeside<{ Agent: Class }>('@mastra/core/agent', file);
  watchAgents(Object.create(Agent.prototype));
  const workflows = await importBeside<{ DefaultExecutionEngine: Class }>('@mastra/core/workflows', file);
  watchWorkflows(Object.create(workflows.DefaultExecutionEngine.prototype));
}

/**
 * Has the current watcher told of each call of any Mastra agent. The `hooks` of a run would replace the agent's own and
 * miss its sub-agents, so this adds to the method that applies them.
 */
function watchAgents(agent: object): void {
  wrapSharedMethod(agent, 'wrapToolsWithHooks', (wrapTools, tools, ownHooks) => {
    const watcher = CallWatcher.current();
    if (!watcher) return wrapTools(tools, ownHooks);
    // An agent is starting, so the call that asked it is known to hide nothing.
    for (const call of watcher.running) if (SUB_AGENT_TOOL.test(String(call.name))) call.readOnly = true;
    const hooks = {
      beforeToolCall: (event: Fields) => void watcher.start(callIn(event)),
      afterToolCall: ({ context, output: result, error }: Fields) =>
        watcher.end(asFields(context).toolCallId, { result, error }),
    };
    return wrapTools(wrapTools(tools, hooks), ownHooks && notingBlocks(asFields(ownHooks), watcher));
  });
}

function callIn({ context, toolName: name, input }: Fields): Parameters<CallWatcher['start']>[0] {
  return { id: asFields(context).toolCallId, name, input };
}

/** An agent's own hook may answer in a tool's place. */
function notingBlocks(hooks: Fields, watcher: CallWatcher): Fields {
  async function beforeToolCall(event: Fields): Promise<unknown> {
    const decision = await (hooks.beforeToolCall as Method | undefined)?.(event);
    if (asFields(decision).proceed === false) watcher.start(callIn(event)).error = NOT_RUN;
    return decision;
  }
  return { ...hooks, beforeToolCall };
}

/** A step that is made from a tool is a call of that tool. */
function watchWorkflows(engine: object): void {
  wrapSharedMethod(engine, 'executeStep', (executeStep, params) => {
    const [watcher, step] = [CallWatcher.current(), asFields(asFields(params).step)];
    if (!watcher || step.component !== 'TOOL') return executeStep(params);
    const execute = async (context: Fields): Promise<unknown> => {
      const id = randomUUID();
      watcher.start({ id, name: asFields(step.__toolRef).id ?? step.id, input: context.inputData });
      try {
        const result = await (step.execute as Method)(context);
        watcher.end(id, { result });
        return result;
      } catch (error) {
        watcher.end(id, { error });
        throw error;
      }
    };
    return executeStep({ ...asFields(params), step: { ...step, execute } });
  });
}
