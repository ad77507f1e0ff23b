import { isInfrastructureError } from '../tools/infrastructure.ts';
import type { HookEnvironment, Hooks } from '../tools/tool.ts';
import { messageOf } from '../util/errors.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type JsonObject, toJson } from '../util/json.ts';
import { isDebugging } from '../watchdog/time-limit.ts';
import type { Slot } from './slot.ts';
import { TimeLimitError } from './turn-timer.ts';

/** Runs the project's hooks for one conversation. Their failures are never the agent's. */
export class HookRunner {
  readonly #hooks: Hooks;
  readonly #environment: () => HookEnvironment;
  readonly #slot: Slot;
  #lastObserved: string | undefined;
  #needsTeardown = false;

  constructor(hooks: Hooks, environment: () => HookEnvironment, slot: Slot) {
    this.#hooks = hooks;
    this.#environment = environment;
    this.#slot = slot;
  }

  async setup(): Promise<{ context?: JsonObject; facts?: JsonObject }> {
    this.#needsTeardown = true;
    const added = toJson(await this.#run('setup'));
    const { context, facts } = isObject(added) ? added : ({} as JsonObject);
    return { ...(isObject(context) && { context }), ...(isObject(facts) && { facts }) };
  }

  /** Undefined when the backend looks as it did after the last answer. */
  async observe(): Promise<JsonObject | undefined> {
    const text = JSON.stringify(await this.#run('observe'));
    if (text === this.#lastObserved) return undefined;
    this.#lastObserved = text;
    if (text?.startsWith('{')) return JSON.parse(text);
    throw new Fault('infrastructure_error', 'The observe hook must return an object.', { halts: 'bad_input' });
  }

  /** Only the first call runs the hook. */
  async teardown(): Promise<void> {
    if (!this.#needsTeardown || !this.#hooks.teardown) return;
    this.#needsTeardown = false;
    // Its own signal: cleaning up matters most after a conversation that was given up.
    await this.#run('teardown', { signal: AbortSignal.timeout(this.#slot.seconds * 1000) });
  }

  async #run(name: keyof Hooks, overrides?: Partial<HookEnvironment>): Promise<unknown> {
    const hook = this.#hooks[name];
    if (!hook) return undefined;
    const slot = this.#slot;
    const startedAt = performance.now();
    const tooSlow = (): Error => new TimeLimitError(`no answer within ${slot.seconds} s`, startedAt);
    let timeout: NodeJS.Timeout | undefined;
    try {
      const returned = await slot.waitFor((reject) => {
        timeout = setTimeout(() => reject(tooSlow()), slot.seconds * 1000);
        return slot.asHook(() => hook({ ...this.#environment(), ...overrides }));
      });
      // A hook that blocks the event loop returns before the timer can fire.
      if (performance.now() - startedAt > slot.seconds * 1000 && !isDebugging()) throw tooSlow();
      return returned;
    } catch (cause) {
      if (isInfrastructureError(cause)) throw cause;
      throw new Fault('infrastructure_error', `The ${name} hook failed: ${messageOf(cause)}`, {
        cause,
        errorCode: 'hook_failed',
      });
    } finally {
      clearTimeout(timeout);
    }
  }
}
