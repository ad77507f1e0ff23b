import { isObject } from '../util/json.ts';

/**
 * Why a tool call has no result. Programs branch on `no_result`, and never on the text. A reader of messages gives one
 * of these as the call's error, and it is then spread into the call's event.
 */
export interface NoResult {
  readonly no_result: 'not_run' | 'not_finished' | 'unknown';
  readonly error: string;
}

/** The call was only proposed, such as one that waits for the user's approval. */
export const NOT_RUN: NoResult = { no_result: 'not_run', error: 'The call has no result, so it did not run.' };

export const NOT_FINISHED: NoResult = { no_result: 'not_finished', error: 'The call did not finish.' };

/** The call's report leaves open whether it ran. This must not reach a record. */
export const OUTCOME_UNKNOWN: NoResult = {
  no_result: 'unknown',
  error: 'The report does not say whether the call ran.',
};

/** By the code, because the value may be a copy, or an event that it was spread into. */
export function asNoResult(value: unknown): NoResult | undefined {
  if (!isObject(value) || !value.error) return undefined;
  return [NOT_RUN, NOT_FINISHED, OUTCOME_UNKNOWN].find(({ no_result }) => no_result === value.no_result);
}

/** Format version 1 and exported chat messages have no place for the code, so there the text stands for it. */
export function codeFromText(value: unknown): NoResult['no_result'] | undefined {
  return isObject(value) ? [NOT_RUN, NOT_FINISHED].find(({ error }) => error === value.error)?.no_result : undefined;
}
