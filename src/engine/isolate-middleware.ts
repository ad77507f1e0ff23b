import { isDeepStrictEqual } from 'node:util';
import type { AgentSession } from '../agent/adapter.ts';
import type { AgentReply } from '../agent/answer.ts';
import { InputError } from '../util/errors.ts';
import { isObject } from '../util/json.ts';
import { suggest } from '../util/suggest.ts';
import type { Around, Middleware, MiddlewareFactory } from './middleware.ts';
import { MiddlewareClock } from './middleware-clock.ts';

const HOOKS = ['agent', 'user', 'tool', 'model', 'goalCheck'];

/**
 * Wraps middleware that the caller wrote. It works on copies, its time is not the agent's, and the sessions that it
 * opens are closed. Sparring's own middleware needs none of this, and so does not pay for it.
 */
export function isolate(create: MiddlewareFactory): MiddlewareFactory {
  return ({ scenario, replicate, signal, masker }) => {
    const fillVolatile = masker.fillVolatile.bind(masker);
    const hooks = create({ scenario: copy(scenario), replicate, signal, masker: { fillVolatile } });
    checkHooks(hooks);
    const clock = MiddlewareClock.open(signal);
    const { agent, user, tool, model, goalCheck } = hooks;
    return {
      agent: agent && isolateSessions(agent.bind(hooks), clock),
      user: user && isolateCalls(user.bind(hooks), clock),
      tool: tool && isolateCalls(tool.bind(hooks), clock),
      model: model && isolateCalls(model.bind(hooks), clock),
      goalCheck: goalCheck && isolateCalls(goalCheck.bind(hooks), clock),
    };
  };
}

function checkHooks(hooks: unknown): void {
  if (!isObject(hooks))
    throw new InputError('A middleware function must return an object, such as { tool(call, next) }.');
  if (typeof hooks.then === 'function') {
    Promise.resolve(hooks).catch(() => {});
    throw new InputError('A middleware function cannot be async. Await what it needs before the run, or in a hook.');
  }
  const methods = isPlain(hooks) ? [] : Object.getOwnPropertyNames(Object.getPrototypeOf(hooks));
  for (const name of [...Object.keys(hooks), ...methods.filter((method) => method !== 'constructor')]) {
    if (!HOOKS.includes(name)) throw new InputError(`Middleware has no hook "${name}". ${suggest(name, HOOKS)}`);
    if (hooks[name] !== undefined && typeof hooks[name] !== 'function')
      throw new InputError(`The middleware hook "${name}" must be a function.`);
  }
}

function isolateCalls<Input, Output>(hook: Around<Input, Output>, clock: MiddlewareClock): Around<Input, Output> {
  return async (input, next) => {
    const { inside, outside } = clock.timeHook();
    const own = copy(input);
    let original: Output | undefined;
    async function callNext(given = own): Promise<Output> {
      const passed = copy(given, input);
      original = await outside(() => next(passed));
      return copy(original);
    }
    return copy(await inside(() => hook(own, callNext)), original);
  };
}

type AgentHook = NonNullable<Middleware['agent']>;

function isolateSessions(hook: AgentHook, clock: MiddlewareClock): AgentHook {
  return async (start, open, host) => {
    const { inside, outside } = clock.timeHook();
    const own = copy(start);
    const unclosed = new Set<AgentSession<AgentReply>>();
    const closeRest = (): Promise<unknown> => Promise.all([...unclosed].map((inner) => inner.close?.()));
    let greeting: AgentReply | undefined;

    async function openInner(given = own): Promise<AgentSession<AgentReply>> {
      const passed = copy(given);
      const inner = await outside(() => open(passed));
      unclosed.add(inner);
      greeting = inner.greeting;
      return {
        greeting: copy(greeting),
        send: async (message) => copy(await outside(() => inner.send(message))),
        close: async () => unclosed.delete(inner) && outside(() => inner.close?.()),
      };
    }

    try {
      const session = await inside(() => hook(own, openInner, { ...host }));
      if (typeof session?.send !== 'function') throw new Error('Its agent hook must return a session with send().');
      return {
        greeting: 'greeting' in session ? copy(session.greeting) : greeting,
        send: async (message) => copy(await inside(() => session.send(message))),
        close: () => inside(() => session.close?.()).finally(closeRest),
      };
    } catch (error) {
      // The engine never gets these sessions, so it cannot close them.
      closeRest().catch(() => {});
      throw error;
    }
  };
}

/**
 * Copies plain objects and arrays. Unlike `structuredClone`, it keeps a tool's functions. A part that equals that part
 * of `original` is replaced by it, so that the engine can tell by identity what middleware left unchanged.
 */
function copy<T>(value: T, original?: unknown): T {
  if (!Array.isArray(value) && !isPlain(value)) return value;
  if (original !== undefined && isDeepStrictEqual(value, original)) return original as T;
  const copyPart = (part: unknown, key: string | number): unknown => copy(part, Object(original)[key]);
  if (Array.isArray(value)) return value.map(copyPart) as T;
  const parts = Object.entries(value).map(([key, part]) => [key, copyPart(part, key)]);
  return Object.setPrototypeOf({ ...value, ...Object.fromEntries(parts) }, Object.getPrototypeOf(value));
}

function isPlain(value: unknown): value is object {
  return isObject(value) && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;
}
