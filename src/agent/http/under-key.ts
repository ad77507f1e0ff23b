import { InputError } from '../../util/errors.ts';
import type { AdapterContext, AgentAdapter } from '../adapter.ts';
import { wrapTurns } from '../wrap-turns.ts';

/** For an adapter that is built from the parts of `http`, whose messages then have to name its own settings. */
export function underKey(key: string, context: AdapterContext, create: () => AgentAdapter): AgentAdapter {
  function rename(error: unknown): never {
    if (error instanceof Error) error.message = error.message.replaceAll('system.http', `system.${key}`);
    throw error;
  }
  try {
    return wrapTurns(create(), context, { open: () => ({ turn: (_, send) => send().catch(rename) }) });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      error.problems.map((problem) => ({ ...problem, field: problem.field?.replace(/^http/, key) })),
    );
  }
}
