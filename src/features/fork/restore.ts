import type { AgentSession, HistoryEvent, SessionHost } from '../../agent/adapter.ts';
import type { AgentReply } from '../../agent/answer.ts';
import { patched } from '../../check/state.ts';
import type { MiddlewareFactory } from '../../engine/middleware.ts';
import type { RecordEvent, ToolEvent } from '../../record/record.ts';
import { noUsage } from '../../record/usage.ts';
import type { Tool, Tools } from '../../tools/tool.ts';
import type { TurnFingerprint } from './path.ts';

/** Gives the recorded answers of `turns` in the agent's place, and then opens its session with them as its history. */
export function restoreTurns(turns: readonly RecordEvent[][], tools: Tools): MiddlewareFactory {
  return () => {
    const history: HistoryEvent[] = [];
    /** The recorded call that is being made again. */
    let restoring: ToolEvent | undefined;

    async function restoreAnswer(turn: number, host: SessionHost): Promise<AgentReply | undefined> {
      const calls = turns[turn]?.filter((event) => event.type === 'tool') ?? [];
      for (const call of calls) {
        const { name, args, result, error } = call;
        history.push({ type: 'tool', turn, name, args, result, error });
        if (call.source === 'reported') continue;
        restoring = call;
        // A call that failed then fails again. A fault of ours has ended the conversation by itself.
        await host.callTool(name, args, toolFor(call, tools)).catch(() => undefined);
        restoring = undefined;
      }
      const text = turns[turn]?.find((event) => event.type === 'agent')?.text;
      if (text === undefined) return undefined;
      history.push({ type: 'agent', turn, text });
      const toolCalls = calls.filter(({ source }) => source === 'reported');
      return { text, toolCalls, usage: noUsage(), end: false, replayed: true };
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
      if (call.error !== undefined) throw new Error(call.error);
      // The state is a draft, so the recorded changes are made in place.
      patched(state, call.changes ?? []);
      return call.result;
    },
  };
}

/** A call of one of the agent's own tools, which only the agent can make again. */
export function unrestorableWrite(turns: readonly RecordEvent[][], tools: Tools): ToolEvent | undefined {
  const isOwn = ({ name, source }: ToolEvent): boolean =>
    source === 'reported' || (source !== 'fixture' && !Object.hasOwn(tools, name));
  const calls = turns.flat().filter((event) => event.type === 'tool');
  return calls.find((call) => !call.read_only && isOwn(call));
}

interface ReplayedTurns {
  /** The recorded turns, from 0 up to the one at which the branches fork. */
  turns: readonly RecordEvent[][];
  path: readonly TurnFingerprint[];
  /** Replaces the last of those messages. */
  say?: string;
  followsRules: boolean;
}

/** Repeats the recorded user's messages and goal checks up to the fork, with no model call. */
export function replayUserTurns({ turns, path, say, followsRules }: ReplayedTurns): MiddlewareFactory {
  const forkTurn = turns.length - 1;
  return ({ masker }) => ({
    async user(view, next) {
      const recorded = turns[view.turn]?.find((event) => event.type === 'user');
      if (!recorded) return next(view);
      // The rule-based user has to see every turn, to know which rules it has used up.
      if (followsRules) await next(view);
      if (view.turn === forkTurn && say !== undefined) return { type: 'say', text: say };
      // A volatile value, such as a booking reference, becomes this branch's own.
      const text = masker.fillVolatile(path[view.turn]?.user ?? '') ?? recorded.text;
      const { line, leaving, act } = recorded;
      return { type: 'say', text, source: line ? 'scripted' : 'replayed', line, leaving, act };
    },
    goalCheck({ turn }, next) {
      if (turn >= forkTurn) return next({ turn });
      const { met = false, reason } = turns[turn]?.find((event) => event.type === 'goal_check') ?? {};
      return { type: 'goal_check', turn, met, reason };
    },
  });
}
