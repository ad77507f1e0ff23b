import type { Method } from '../tool-kinds.ts';

const wrappers = new WeakSet<Method>();

/**
 * Wraps a method for all instances of the class that defines it, once, if there is such a method. That reaches
 * sub-agents, which a framework keeps private or makes during a run.
 */
export function wrapSharedMethod(
  instance: object,
  name: string,
  wrapper: (original: Method, ...args: unknown[]) => unknown,
): void {
  let owner = Object.getPrototypeOf(instance);
  while (owner && name in (Object.getPrototypeOf(owner) ?? {})) owner = Object.getPrototypeOf(owner);
  const original: Method | undefined = owner?.[name];
  if (!original || wrappers.has(original)) return;
  owner[name] = function (this: unknown, ...args: unknown[]) {
    return wrapper(original.bind(this), ...args);
  };
  wrappers.add(owner[name]);
}
