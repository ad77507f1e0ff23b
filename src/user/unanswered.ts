// If the user keeps missing a request, the agent fails a goal that it was about to meet, or passes a refusal that it was
// about to break.

import { shorten } from '../redact/cut.ts';
import { Fault } from '../util/fault.ts';
import { lastSentence } from '../util/words.ts';
import { isWanted } from './asked-details.ts';
import { type Brief, isStatedIn } from './brief.ts';
import { turnsDown } from './outcome.ts';
import { type Decision, isAskedAgain, isWithheld } from './policy.ts';
import type { Reading } from './reading.ts';
import { listSaid, type UserMessage, type UserView } from './user.ts';
import { mayAwait } from './waiting.ts';

const ASKS_FOR_ANY = /\b(?:any|particular|specific|preference|in mind|details)\b/;

/**
 * The decision, unless it passes over the agent's request for the second time in a row. Then the user gives all that it
 * has not said, if its goal needs all of that. Otherwise the conversation is unscored.
 */
export function handleMissedRequest(decision: Decision, reading: Reading, brief: Brief, view: UserView): Decision {
  const { kind, request } = decision;
  if ((kind !== 'pursue' && kind !== 'leave') || !isUnread(request)) return decision;
  const last = view.said.at(-1)?.act?.request;
  // After an answer that was given, only the same request again shows that it missed.
  if (!isUnread(last) && !(last === 'detail' && isAskedAgain(view))) return decision;
  const awaited = turnsDown(reading.answer, brief) ? undefined : mayAwait(reading.answer.text);
  if (!awaited || mayAwait(view.messages.at(-3)?.content ?? '') !== awaited) return decision;

  const said = brief.read(listSaid(view.messages));
  const details = brief.details.filter(
    (detail) => detail.values.length > 0 && !isStatedIn(said, detail) && !isWithheld(detail, brief, view),
  );
  if (awaited === 'value' && details.length === 0) return decision;
  const wantsDetails = details.length > 0 && (awaited === 'value' || ASKS_FOR_ANY.test(reading.question));
  if (wantsDetails && details.every((one) => isWanted(one, brief)))
    return { kind: 'inform', request: 'unclear', details };
  const cause = awaited === 'yes' ? 'whether to say yes' : 'what the agent asks for';
  throw cannotAnswer(`The user cannot tell ${cause}`, reading);
}

/**
 * The message, unless it is the same words again to a question that they did not answer: an unread "this or that?", or
 * any question that a model has answered in its own way.
 */
export function unlessStuck<Said extends UserMessage>(
  message: Said,
  reading: Reading,
  brief: Brief,
  view: UserView,
): Said {
  const { text, act } = message;
  if (text !== view.said.at(-1)?.text || !reading.question || !isAskedAgain(view)) return message;
  const missesChoice = act?.request === 'unclear' && /\bor\b/.test(reading.question);
  if ((act?.kind !== 'improvise' && !missesChoice) || turnsDown(reading.answer, brief)) return message;
  throw cannotAnswer('The user only repeats itself', reading);
}

function isUnread(request: Decision['request'] | undefined): boolean {
  return request === 'unclear' || request === 'none' || request === 'refusal';
}

export function cannotAnswer(cause: string, { question, answer }: Reading): Fault {
  const asked = shorten(question || lastSentence(answer.text.trim()));
  const advice = 'Add a rule for it if rules play the user, or have a model play that can read it.';
  return new Fault('simulator_error', `${cause}, so "${asked}" gets no answer. ${advice}`, { errorCode: 'user_error' });
}
