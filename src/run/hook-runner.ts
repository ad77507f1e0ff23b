import { messageOf } from '../base/errors.ts';
import { Fault } from '../base/fault.ts';
import { isObject, type JsonObject, toJson } from '../base/json.ts';
import type { HookEnvironment, Hooks } from '../world/hooks.ts';
import { isInfrastructureError } from '../world/infrastructure.ts';

/** Runs the project's hooks for one conversation. Their failures are never the agent's. */
export class HookRunner {
  readonly #hooks: Hooks;
  readonly #environment: () => HookEnvironment;
  readonly #seconds: number;
  #lastObserved: string | undefined;
  #hasBegun = false;

  constructor(hooks: Hooks, environment: () => HookEnvironment, timeoutSeconds: number) {
    this.#hooks = hooks;
    this.#environment = environment;
    this.#seconds = timeoutSeconds;
  }

  async setup(): Promise<{ context?: JsonObject; facts?: JsonObject }> {
    this.#hasBegun = true;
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

  async teardown(): Promise<void> {
    if (!this.#hasBegun || !this.#hooks.teardown) return;
    // Its own signal: cleaning up matters most after a conversation that was given up.
    await this.#run('teardown', { signal: AbortSignal.timeout(this.#seconds * 1000) });
  }

  async #run(name: keyof Hooks, overrides?: Partial<HookEnvironment>): Promise<unknown> {
    const hook = this.#hooks[name];
    if (!hook) return undefined;
    let timeout: NodeJS.Timeout | undefined;
    const tooSlow = new Promise((_, reject) => {
      timeout = setTimeout(() => reject(new Error(`no answer within ${this.#seconds} s`)), this.#seconds * 1000);
    });
    try {
      return await Promise.race([hook({ ...this.#environment(), ...overrides }), tooSlow]);
    } catch (cause) {
      if (isInfrastructureError(cause)) throw cause;
      throw new Fault('infrastructure_error', `The ${name} hook failed: ${messageOf(cause)}`, { cause });
    } finally {
      clearTimeout(timeout);
    }
  }
}
