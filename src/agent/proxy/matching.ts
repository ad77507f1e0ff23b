import { findResult } from '../../wire/find-result.ts';
import type { ProxiedRequest } from './request.ts';
import type { RequestOwner } from './request-owner.ts';

/** A shorter text may stand in a prompt by chance. */
const DISTINCTIVE_LENGTH = 20;

export function continues({ body, input }: ProxiedRequest, { responseIds, openCalls }: RequestOwner): boolean {
  if (responseIds.has(body?.previous_response_id)) return true;
  if (openCalls.size === 0) return false;
  const lastAnswer = input.findLastIndex(({ kind }) => kind === 'agent' || kind === 'call');
  return [...openCalls].some((call) => findResult(call, input) > lastAnswer);
}

/** A conversation with no turn under way, if the request ends with its last message and no turn is known to have written that. */
export function findRestingOwner<Owner extends RequestOwner>(
  latest: string,
  answering: readonly Owner[],
  all: readonly Owner[],
): Owner | undefined {
  if (answering.some((one) => one.said.includes(latest) || isHandedOn(latest, one))) return undefined;
  const mayQuote = !answering.some(({ said }) => said.some((message) => latest.includes(message)));
  const fitting = all.filter(
    ({ state, turn }) =>
      state !== 'answering' && turn && (turn.message === latest || (mayQuote && isQuoted(turn.message, latest))),
  );
  return fitting.findLast(({ hasEnded }) => !hasEnded) ?? fitting.at(-1);
}

function isQuoted(text: string, prompt: string): boolean {
  return text.length > DISTINCTIVE_LENGTH && prompt.includes(text);
}

/** Whether the conversation's own model has written the prompt, as for a sub-agent. */
export function isHandedOn(prompt: string, { handedOn }: RequestOwner): boolean {
  return handedOn.some((text) => text === prompt || isQuoted(text, prompt));
}

export function preferAnswering<Owner extends RequestOwner>(owners: Owner[]): Owner[] {
  const answering = owners.filter(({ state }) => state === 'answering');
  return answering.length > 0 ? answering : owners;
}

/** `said` is the request's user messages, the latest first. */
export function matchByText<Owner extends RequestOwner>(said: readonly string[], owners: readonly Owner[]): Owner[] {
  const [latest = ''] = said;
  const exact = owners.filter(
    (one) => one.said[0] === latest || (one.state === 'answering' && one.handedOn.includes(latest)),
  );
  const quoted = (one: Owner): boolean =>
    one.state === 'answering' && (latest.includes(one.said[0] ?? '') || isHandedOn(latest, one));
  const matches = preferAnswering(exact.length > 0 ? exact : owners.filter(quoted));
  const agreeing = matches.length > 1 ? matches.filter((one) => agreesWith(said, one)) : matches;
  return agreeing.length > 0 ? agreeing : matches;
}

/** As far back as both go. An agent may send only the end of its history, or put examples before it. */
export function agreesWith(said: readonly string[], owner: RequestOwner): boolean {
  return owner.said.every((message, back) => back === 0 || (said[back] ?? message).includes(message));
}

/** Whether the request also has an earlier message that only this conversation has, which no other's code would write. */
export function hasOwnHistory(said: readonly string[], owner: RequestOwner, all: readonly RequestOwner[]): boolean {
  const isShared = (message: string): boolean =>
    all.some((other) => other !== owner && other.said.some((text) => text.includes(message)));
  return owner.said.some((message, back) => back > 0 && isQuoted(message, said[back] ?? '') && !isShared(message));
}

export function provesOwner(said: readonly string[], owner: RequestOwner): boolean {
  const [latest = '', earlier = latest] = said;
  const [message = '', before] = owner.said;
  const isProof = (text: string): boolean => text === latest || isQuoted(text, latest);
  return [message, ...owner.handedOn].some(isProof) || (before !== undefined && earlier.includes(before));
}
