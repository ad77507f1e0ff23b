import type { AgentReply } from '../../agent/answer.ts';
import { type Call, readCalls } from '../../check/calls.ts';
import type { History } from '../../check/history.ts';
import type { Middleware } from '../../engine/middleware.ts';
import { isAgentCall, type RecordEvent, type ToolEvent } from '../../record/record.ts';
import type { Tools } from '../../tools/tool.ts';

/** What a mutation may know of the scenario that it is applied to. */
export interface Target {
  /** The conversation with the unchanged agent. */
  history: History;
  /** The project has an `observe` hook, so goals may rest on a backend that only real writes change. */
  observes: boolean;
  tools: Tools;
}

/** Makes the middleware of one attempt. It calls `note` when the fault takes effect, with what it did. */
export type Mutate = (note: (what: string) => void) => Middleware;

export interface Mutation {
  name: string;
  /** The user's agent takes part, so its writes have to be kept from live tools. */
  runsAgent: boolean;
  /** Gives the reason, as text, if the mutation does not apply to this scenario. */
  prepare(target: Target): Mutate | string;
}

/**
 * Changes answers on their way to the user. `change` also gets the turn's calls. The agent's own history keeps what
 * it meant to say, so that it suffers from no second fault.
 */
export function changeAnswers(change: (reply: AgentReply, turn: number, calls: Call[]) => AgentReply): Middleware {
  const made: Omit<ToolEvent, 'turn'>[] = [];
  return {
    async agent(start, open, host) {
      const session = await open(start);
      async function send(message: string): Promise<AgentReply> {
        const reply = await session.send(message);
        const turn = host.turn();
        const events = [...made.splice(0), ...reply.toolCalls].map((event) => ({ ...event, turn }));
        const changed = change(reply, turn, readCalls(events, {}));
        // Only the parts that the user can press are kept beside a changed text.
        if (changed.text === reply.text || !reply.parts) return changed;
        const parts = reply.parts.filter(({ type }) => type === 'buttons' || type === 'card');
        return { ...changed, parts: parts.length > 0 ? parts : undefined };
      }
      return { ...session, send };
    },
    async tool(call, next) {
      const outcome = await next(call);
      const { name, args, tool } = call;
      const { result, error } = outcome;
      made.push({
        type: 'tool',
        by: 'agent',
        source: 'live',
        name,
        args,
        result,
        error,
        read_only: tool.readOnly || undefined,
      });
      return outcome;
    },
  };
}

/** The first observation is always recorded, and a later one only when it differs. */
export function backendChanged(events: readonly RecordEvent[]): boolean {
  return events.filter(({ type }) => type === 'observation').length > 1;
}

/** The calls of the agent's own tools. One that waits for approval is reported even if its tool goes through Sparring. */
export function ownCalls(events: readonly RecordEvent[]): ToolEvent[] {
  const calls = events.filter(isAgentCall);
  const routed = new Set(calls.filter(({ source }) => source !== 'reported').map(({ name }) => name));
  return calls.filter(
    ({ name, source, no_result }) => source === 'reported' && !(no_result === 'not_run' && routed.has(name)),
  );
}
