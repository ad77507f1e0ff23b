import { createRequire } from 'node:module';
import { type Context, createContext, Script } from 'node:vm';
import { perProject } from '../util/project-scope.ts';

/** Work that has overrun once gets this share of its limit, so that a whole suite does not wait for it in full. */
const SHARE_AFTER_OVERRUN = 0.1;

const overran = perProject(() => new Set<unknown>());
const require = createRequire(import.meta.url);
let caller: { script: Script; context: Context } | undefined;

/** A breakpoint looks like code that never returns, so nothing is stopped while a debugger can attach. */
export function isDebugging(): boolean {
  return process.features.inspector && require('node:inspector').url() !== undefined;
}

/**
 * Runs synchronous work that a user wrote, and gives undefined if it had to be stopped. Stopped work skips its
 * `finally` blocks. `key` identifies the work across calls. Each call starts a thread, which takes about 0.1 ms.
 */
export function runWithin<T>(milliseconds: number, key: unknown, work: () => T): { value: T } | undefined {
  caller ??= { script: new Script('work()'), context: createContext() };
  const { script, context } = caller;
  const timeout = Math.ceil(milliseconds * (overran().has(key) ? SHARE_AFTER_OVERRUN : 1));
  context.work = work;
  try {
    return {
      value: script.runInContext(context, { timeout: isDebugging() ? undefined : timeout, displayErrors: false }),
    };
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    overran().add(key);
    return undefined;
  } finally {
    context.work = undefined;
  }
}
