import type { AgentSession, HistoryEvent, SessionHost } from '../agent/adapter.ts';
import type { AgentReply } from '../agent/answer.ts';
import { patched } from '../check/state.ts';
import { isAgentCall, type RecordEvent, type ToolEvent } from '../record/record.ts';
import { noUsage } from '../record/usage.ts';
import type { Tool, Tools } from '../tools/tool.ts';
import type { MiddlewareFactory } from './middleware.ts';

/** Gives the recorded answers of `turns` in the agent's place, and then opens its session with them as its history. */
export function restoreTurns(turns: readonly RecordEvent[][], tools: Tools): MiddlewareFactory {
  return () => {
    const history: HistoryEvent[] = [];
    /** The recorded call that is being made again. */
    let restoring: ToolEvent | undefined;

    async function restoreAnswer(turn: number, host: SessionHost): Promise<AgentReply | undefined> {
      const calls = turns[turn]?.filter(isAgentCall) ?? [];
      for (const call of calls) {
        const { name, args, result, error } = call;
        history.push({ type: 'tool', turn, name, args, result, error });
        if (call.source === 'reported') continue;
        restoring = call;
        // A call that failed then fails again. A fault of ours has ended the conversation by itself.
        await host.callTool(name, args, toolFor(call, tools)).catch(() => undefined);
        restoring = undefined;
      }
      const {
        text,
        parts,
        left_out,
        ms,
        crowded_ms,
        restored_ms = ms,
        replayed,
      } = turns[turn]?.find((event) => event.type === 'agent') ?? {};
      if (text === undefined) return undefined;
      history.push({ type: 'agent', turn, text });
      const toolCalls = calls.filter(({ source }) => source === 'reported');
      return {
        text,
        parts,
        ...(left_out && { leftOut: left_out }),
        toolCalls,
        usage: noUsage(),
        end: false,
        replayed: true,
        restoredTime: { restored_ms, crowded_ms, replayed },
      };
    }

    return {
      async agent(start, open, host) {
        let turn = 0;
        let session: AgentSession<AgentReply> | undefined;
        return {
          greeting: await restoreAnswer(turn, host),
          async send(message) {
            if (++turn < turns.length) {
              history.push({ type: 'user', turn, text: message });
              return (await restoreAnswer(turn, host)) ?? '';
            }
            session ??= await open({ ...start, history });
            return session.send(message);
          },
          close: () => session?.close?.(),
        };
      },
      async tool(call, next) {
        const wasOutside = restoring && restoring.source !== 'fixture';
        const outcome = await next(call);
        return wasOutside && outcome.source === 'fixture' ? { ...outcome, source: 'replayed' } : outcome;
      },
    };
  };
}

/** A write to the outside goes through its tool and cassette again, or later calls would meet a backend without it. */
function toolFor(call: ToolEvent, tools: Tools): Tool {
  const declared = Object.hasOwn(tools, call.name) ? tools[call.name] : undefined;
  if (declared && call.source !== 'fixture' && !call.read_only) return declared;
  return {
    readOnly: call.read_only,
    apply(state) {
      // An injected fault fires again, so this stands for what the tool itself answered.
      const { result, error } = call.fault?.actual ?? call;
      if (error !== undefined) throw new Error(error);
      // The state is a draft, so the recorded changes are made in place.
      patched(state, call.changes ?? []);
      return result;
    },
  };
}
