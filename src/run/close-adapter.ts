import type { AgentAdapter } from '../agent/adapter.ts';
import { messageOf } from '../util/errors.ts';
import { inProject } from '../util/project-scope.ts';
import type { PlanOptions } from './options.ts';

const holders = new WeakMap<AgentAdapter, number>();

/**
 * Keeps the caller's adapter open until the last function that holds it is over, so that a function which makes
 * several runs closes it once. Declare the result with `await using`.
 */
export function keepAdapterOpen(
  { root }: { root: string },
  { adapter, onWarning }: Pick<PlanOptions, 'adapter' | 'onWarning'>,
): AsyncDisposable | undefined {
  if (!adapter?.close) return undefined;
  holders.set(adapter, (holders.get(adapter) ?? 0) + 1);
  return {
    async [Symbol.asyncDispose]() {
      const left = (holders.get(adapter) ?? 1) - 1;
      holders.set(adapter, left);
      if (left === 0) await inProject(root, () => closeAdapter(adapter, onWarning));
    },
  };
}

export async function closeAdapter(adapter: AgentAdapter, onWarning?: PlanOptions['onWarning']): Promise<void> {
  try {
    await adapter.close?.();
  } catch (error) {
    onWarning?.(`The agent's adapter did not close: ${messageOf(error)}`);
  }
}
