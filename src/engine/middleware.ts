import { inspect } from 'node:util';
import type { AgentSession, SessionHost, SessionStart } from '../agent/adapter.ts';
import { type AgentReply, type Answer, parseAnswer } from '../agent/answer.ts';
import type { Masker } from '../cassette/masker.ts';
import type { ModelCall } from '../cassette/usage-tracker.ts';
import type { ModelReply } from '../model/model.ts';
import type { GoalCheckEvent } from '../record/record.ts';
import { shorten } from '../redact/cut.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { isDeclaredOutage } from '../tools/infrastructure.ts';
import type { ToolCall, ToolOutcome } from '../tools/tool.ts';
import type { UserAction, UserView } from '../user/user.ts';
import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { isObject } from '../util/json.ts';

type Next<Input, Output> = (input: Input) => Promise<Output>;
/** Gets a call and the way to make it. It may change the input or the output, or answer without `next`. */
export type Around<Input, Output> = (input: Input, next: Next<Input, Output>) => Output | Promise<Output>;
type Chain<Input, Output> = (input: Input, last: Next<Input, Output>) => Promise<Output>;

type Session = AgentSession<AgentReply>;
type WrittenSession = AgentSession<Answer | AgentReply>;

/** Wraps the calls of one attempt at one conversation. */
export interface Middleware {
  /** Opens the agent's session. To wrap each turn, return a session whose `send` calls the opened one's. */
  agent?(
    start: SessionStart,
    open: Next<SessionStart, Session>,
    host: SessionHost,
  ): WrittenSession | Promise<WrittenSession>;
  /** Each of the user's turns, scripted ones included. */
  user?: Around<UserView, UserAction>;
  /** Each tool call, before its cassette. The record has the arguments that reach the tool, and the final outcome. */
  tool?: Around<ToolCall, ToolOutcome>;
  /** Each model call that no cassette answers. A changed request or reply is not put on a cassette. */
  model?: Around<ModelCall, ModelReply>;
  /** Each time that a prose goal is checked during the conversation, before its cassette. */
  goalCheck?: Around<{ turn: number }, GoalCheckEvent>;
}

/** Called for each attempt, so that state in its closure never outlives one. */
export type MiddlewareFactory = (attempt: {
  scenario: Scenario;
  replicate: number;
  /** Aborts when the attempt fails or is given up. */
  signal: AbortSignal;
  masker: Pick<Masker, 'fillVolatile'>;
}) => Middleware;

interface OutputForm {
  name: string;
  fits(output: Record<string, unknown>): boolean;
}

/** For middleware in JavaScript, whose output no compiler has checked. */
const OUTPUTS: Record<Exclude<keyof Middleware, 'agent'>, OutputForm> = {
  user: {
    name: "{ type: 'say', text } or { type: 'leave' }, or { type: 'call', name } for one of its user_tools",
    fits: ({ type, text, name }) =>
      type === 'call'
        ? typeof name === 'string'
        : type === 'leave' || (type === 'say' && typeof text === 'string' && text !== ''),
  },
  tool: {
    name: '{ result } or { error: text }',
    fits: (outcome) => typeof outcome.error === 'string' || ('result' in outcome && outcome.error === undefined),
  },
  model: { name: "a model's reply", fits: ({ text, usage }) => typeof text === 'string' && isObject(usage) },
  goalCheck: { name: 'a goal_check event', fits: ({ type }) => type === 'goal_check' },
};

/** A list of middleware, outermost first, joined into one function for each kind of call. */
export class MiddlewareStack {
  readonly user: Chain<UserView, UserAction>;
  readonly tool: Chain<ToolCall, ToolOutcome>;
  readonly model: Chain<ModelCall, ModelReply>;
  readonly goalCheck: Chain<{ turn: number }, GoalCheckEvent>;
  readonly #list: Middleware[];
  /** Errors that came from inside the innermost middleware. Any other is a middleware's own. */
  readonly #passedOn = new Set<unknown>();

  constructor(factories: readonly MiddlewareFactory[], attempt: Parameters<MiddlewareFactory>[0]) {
    this.#list = factories.map((create) => create(attempt));
    this.user = this.#chain('user');
    this.tool = this.#chain('tool');
    this.model = this.#chain('model');
    this.goalCheck = this.#chain('goalCheck');
  }

  agent(start: SessionStart, innermost: Next<SessionStart, Session>, host: SessionHost): Promise<Session> {
    const layers = this.#list.flatMap((one) => one.agent?.bind(one) ?? []);
    if (layers.length === 0) return innermost(start);
    const open = layers.reduceRight<typeof innermost>(
      (next, layer) => (given) => guardSession(() => layer(given, next, host), this.#asMiddleware, toReply),
      (given) =>
        guardSession(
          () => innermost(given),
          this.#asInner,
          (reply) => reply,
        ),
    );
    return open(start);
  }

  #chain<Input, Output>(kind: keyof typeof OUTPUTS): Chain<Input, Output> {
    const layers = this.#list.flatMap((one) => (one[kind] as Around<Input, Output> | undefined)?.bind(one) ?? []);
    if (layers.length === 0) return (input, last) => last(input);
    return (first, last) =>
      layers.reduceRight<typeof last>(
        (next, layer) => (input) => this.#asMiddleware(async () => checked(await layer(input, next), OUTPUTS[kind])),
        (input) => this.#asInner(() => last(input)),
      )(first);
  }

  readonly #asInner: Guard = async (work) => {
    try {
      return await work();
    } catch (error) {
      this.#passedOn.add(error);
      throw error;
    }
  };

  /** A bug in a middleware must not count against the agent. */
  readonly #asMiddleware: Guard = async (work) => {
    try {
      return await work();
    } catch (cause) {
      if (this.#passedOn.has(cause) || cause instanceof Fault || isDeclaredOutage(cause)) throw cause;
      throw new Fault('infrastructure_error', `A middleware failed: ${messageOf(cause)}`, {
        cause,
        halts: 'bad_input',
        errorCode: 'middleware_failed',
      });
    }
  };
}

/** Runs `work`, and decides whose its errors are. */
type Guard = <T>(work: () => T | Promise<T>) => Promise<T>;

function guardSession<Reply>(
  open: () => AgentSession<Reply> | Promise<AgentSession<Reply>>,
  guard: Guard,
  read: (reply: Reply) => AgentReply,
): Promise<Session> {
  return guard(async () => {
    const session = await open();
    return {
      greeting: session.greeting === undefined ? undefined : read(session.greeting),
      send: (message: string) => guard(async () => read(await session.send(message))),
      close: session.close && (() => guard(() => session.close?.())),
    };
  });
}

function toReply(answer: Answer | AgentReply): AgentReply {
  const { text, parts, leftOut, replayed, restoredTime } = Object(answer);
  // A middleware may have taken something out of the text, which its parts must not bring back.
  const isRead = parts !== undefined && typeof text === 'string';
  return { ...parseAnswer(answer), ...(isRead && { text }), ...(leftOut && { leftOut }), replayed, restoredTime };
}

function checked<Output>(output: Output, { name, fits }: OutputForm): Output {
  if (isObject(output) && fits(output)) return output;
  throw new Error(`It must return ${name}, but gave ${shorten(inspect(output), 200)}.`);
}
