import type { AgentTools } from 'sparring';
import type { Action } from '../tasks.ts';

export async function replayCalls(tools: AgentTools, calls: Action[]): Promise<void> {
  for (const call of calls) {
    const tool = tools[call.name];
    if (!tool) throw new Error(`There is no tool ${call.name}`);
    // A call that the shop refuses is part of the conversation, and the record keeps its error.
    await tool(call.arguments).catch(() => undefined);
  }
}
