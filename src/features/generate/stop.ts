import { Fault } from '../../util/fault.ts';

/** Why generating stopped early: a budget, an outage or Ctrl-C. Any other error is thrown again. */
export function explainStop(error: unknown, signal?: AbortSignal): string {
  if (signal?.aborted) return 'It was interrupted.';
  if (error instanceof Fault) return error.message;
  throw error;
}
