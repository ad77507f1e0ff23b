import type { ToolOffer } from '../agent/adapter.ts';
import { listPressable } from '../record/part-text.ts';
import type { Tools } from '../tools/tool.ts';
import type { ToolRunner } from '../tools/tool-runner.ts';
import type { UserAction, UserCall, UserView } from '../user/user.ts';
import { withDeadline } from '../util/async.ts';
import { Fault, toolTimeoutFault } from '../util/fault.ts';
import { toBoundedJson } from '../util/json.ts';
import { suggest } from '../util/suggest.ts';
import type { EngineSetup } from './setup.ts';
import type { Transcript } from './transcript.ts';

const MAX_CALLS_PER_TURN = 50;

/** How a user's turn ends, after any calls. */
export type UserTurn = Exclude<UserAction, UserCall>;

interface UserTurnsOptions {
  /** The scenario's `user_tools`. */
  names: readonly string[] | undefined;
  tools: Tools;
  toolRunner: ToolRunner;
  transcript: Transcript;
  signal: AbortSignal;
  /** How long a call may take. */
  seconds: number;
  isSatisfied(): boolean;
}

/** Asks the user until it speaks or leaves, and runs the calls that it makes on the way. */
export function takeUserTurns(
  next: (view: UserView) => Promise<UserAction>,
  options: UserTurnsOptions,
): (view: UserView) => Promise<UserTurn> {
  const { names, transcript, isSatisfied } = options;
  return async (first) => {
    const { visit, userCalls } = transcript;
    const view = names || visit ? { ...first, ...(names && { calls: userCalls }), ...(visit && { visit }) } : first;
    let action = await next(view);
    for (let calls = 1; action.type === 'call'; calls++) {
      if (calls > MAX_CALLS_PER_TURN) throw userError(`made more than ${MAX_CALLS_PER_TURN} tool calls in one turn.`);
      await runCall(action, options);
      action = await next({ ...view, satisfied: isSatisfied() });
    }
    return withPress(action, view);
  };
}

/** Tool middleware is for the agent's calls, so these go past it: no injected fault or audit touches them. */
async function runCall({ name, args: given = {} }: UserCall, options: UserTurnsOptions): Promise<void> {
  const { names = [], tools, toolRunner, transcript, signal, seconds } = options;
  const tool = names.includes(name) && tools[name];
  if (!tool) throw userError(`called ${name}, which is not among the scenario's user_tools. ${suggest(name, names)}`);
  const args = toBoundedJson(given, `The input of ${name}`);
  const startedAt = performance.now();
  const tooSlow = (): Fault => toolTimeoutFault(`The user's tool ${name}`, seconds);
  const limit = { timeoutMs: seconds * 1000, signal };
  const {
    thrown: _thrown,
    source = 'fixture',
    ...outcome
  } = await withDeadline(toolRunner.run(name, tool, args), limit, tooSlow);
  transcript.add({
    type: 'tool',
    turn: transcript.turn,
    by: 'user',
    name,
    args,
    ...outcome,
    source,
    read_only: tool.readOnly || undefined,
    span_ms: source === 'replayed' ? undefined : transcript.spanSince(startedAt),
  });
}

/** A message that is exactly the name of one of the last answer's buttons presses it, whoever plays the user. */
function withPress(action: UserTurn, { messages, visit }: UserView): UserTurn {
  const answer = messages.at(-1);
  if (action.type !== 'say' || action.parts || !answer?.parts || answer.visit !== visit) return action;
  const pressed = listPressable(answer.parts).find(({ name }) => name === action.text);
  return pressed ? { ...action, parts: [{ type: 'press', ...pressed.button }] } : action;
}

function userError(what: string): Fault {
  return new Fault('simulator_error', `The simulated user ${what}`.trim(), { errorCode: 'user_error' });
}

/** The agent is neither told of the user's tools nor able to call them. */
export function withoutUserTools(
  { project, toolOffers }: EngineSetup,
  names: readonly string[],
): { tools: Tools; toolOffers: ToolOffer[] } {
  return {
    tools: Object.fromEntries(Object.entries(project.tools).filter(([name]) => !names.includes(name))),
    toolOffers: toolOffers.filter(({ name }) => !names.includes(name)),
  };
}

/** An agent's code that calls one of the user's tools fails with an error that does not say why the tool is missing. */
export function withUserToolHint(error: string, names: readonly string[] = []): string {
  const words: string[] = error.match(/[\w-]+/g) ?? [];
  const name = names.find((one) => words.includes(one));
  return name ? `${error} (${name} is under the scenario's user_tools, so the agent does not have it)` : error;
}
