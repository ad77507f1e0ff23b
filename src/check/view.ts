import { type JsonObject, toJson } from '../util/json.ts';
import type { CheckedCall, CheckedConversation, CheckedMessage } from './checker.ts';
import type { History } from './history.ts';
import { scratchCopy } from './state.ts';

/** Every part is a copy, made when it is first read: a checker may sort or edit what it gets. */
export function createView(history: History, statedAt: number, settings: JsonObject): CheckedConversation {
  const { scenario, facts, context, now = scenario.now } = history.played;
  const builders: { [Part in keyof CheckedConversation]: () => CheckedConversation[Part] } = {
    messages: () => messagesOf(history),
    toolCalls: () => toolCallsOf(history),
    state: () => scratchCopy(history.state),
    initialState: () => scratchCopy(history.initialState),
    facts: () => structuredClone({ ...scenario.facts, ...facts }),
    context: () => structuredClone({ ...scenario.context, ...context }),
    scenario: () => structuredClone(scenario),
    now: () => {
      if (now === undefined) throw new Error('the clock is not frozen; set "now" in the project file or the scenario');
      return new Date(now);
    },
    statedAt: () => statedAt,
    settings: () => structuredClone(settings),
  };
  const view = {};
  for (const [part, build] of Object.entries(builders)) {
    let value: unknown;
    const enumerable = part !== 'now' || now !== undefined;
    Object.defineProperty(view, part, { enumerable, get: () => (value ??= build()) });
  }
  return view as CheckedConversation;
}

function messagesOf({ played }: History): CheckedMessage[] {
  return played.events
    .filter((event) => event.type === 'user' || event.type === 'agent')
    .map(({ type, text, turn }) => ({ role: type === 'user' ? 'user' : 'assistant', content: text, turn }));
}

function toolCallsOf({ calls }: History): CheckedCall[] {
  return calls.map(({ name, args, result, error, undoneBy, turn }) => ({
    name,
    args: toJson(args),
    result: result === undefined ? undefined : toJson(result),
    error,
    ok: error === undefined,
    undone: undoneBy !== undefined,
    turn,
  }));
}
