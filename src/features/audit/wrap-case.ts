import type { System } from '../../agent/agent.ts';
import { type Answer, parseAnswer } from '../../agent/answer.ts';
import type { SimulatedUser } from '../../agent/case.ts';
import { type Case, withCase } from '../../agent/case.ts';
import { type Call, readCalls } from '../../check/calls.ts';
import type { ToolEvent } from '../../record/record.ts';
import type { Tool, Tools } from '../../tools/tool.ts';
import { isObject, toJson } from '../../util/json.ts';

type PlainAnswer = Exclude<Answer, string>;

/** The system meets the changed case both as its argument and through `currentCase()`. */
export function talkIn(system: System, current: Case): unknown {
  return withCase(current, () => system.talk(current));
}

/** `around` gets each call, by either route, and makes it with `call`. */
export function aroundTools(
  current: Case,
  declared: Tools,
  around: (name: string, tool: Tool, args: unknown, call: (args: unknown) => Promise<unknown>) => Promise<unknown>,
): Case {
  const tools = Object.entries(declared).map(([name, tool]) => [
    name,
    (args: unknown) => around(name, tool, args, async (given) => current.tools[name]?.(given)),
  ]);
  return {
    ...current,
    tools: Object.fromEntries(tools),
    callTool: (name, tool, args) => around(name, tool, args, (given) => current.callTool(name, tool, given)),
  };
}

/**
 * Changes answers on their way to the user. `change` also gets the turn's calls. The agent's own history keeps what
 * it meant to say, so that it suffers from no second fault.
 */
export function changingAnswers(
  current: Case,
  declared: Tools,
  change: (answer: PlainAnswer, turn: number, calls: Call[]) => PlainAnswer,
): Case {
  const user = current.simulatedUser();
  const meant = new Map<number, string>();
  let made: Omit<ToolEvent, 'turn'>[] = [];

  function changed(given: Answer): Answer {
    const answer = typeof given === 'string' ? { text: given } : given;
    // A misshapen answer is the handle's to refuse.
    if (!isObject(answer) || typeof answer.text !== 'string') return given;
    const messages = current.messages();
    const turn = messages.filter(({ role }) => role === 'user').length;
    const events = [...made, ...parseAnswer(answer).toolCalls].map((event) => ({ ...event, turn }));
    made = [];
    meant.set(messages.length, answer.text);
    return change(answer, turn, readCalls(events, {}));
  }

  const handle: SimulatedUser = {
    opening: (greeting) => user.opening(greeting),
    reply: (answer) => user.reply(changed(answer)),
    end: (answer) => user.end(answer === undefined ? undefined : changed(answer)),
  };
  const watched = aroundTools(current, declared, async (name, { readOnly }, args, call) => {
    const result = await call(args);
    const event = { name, args: toJson(args), result: toJson(result), ...(readOnly && { read_only: true as const }) };
    made.push({ type: 'tool', source: 'live', ...event });
    return result;
  });
  return {
    ...watched,
    simulatedUser: () => handle,
    messages: () =>
      current.messages().map(({ role, content }, index) => ({ role, content: meant.get(index) ?? content })),
  };
}
