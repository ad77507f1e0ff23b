// A user that keeps missing what the agent waits for would have it fail a goal that it was about to meet, or pass a
// refusal that it was about to break.

import { shorten } from '../redact/cut.ts';
import { Fault } from '../util/fault.ts';
import { lastSentence } from '../util/words.ts';
import { isWanted } from './asked-details.ts';
import { type Brief, isStatedIn } from './brief.ts';
import { type Decision, isWithheld } from './policy.ts';
import { type Reading, turnsDown } from './reading.ts';
import { listSaid, type UserView } from './user.ts';
import { mayAwait } from './waiting.ts';

/**
 * The decision, unless it passes over the agent's request for the second time in a row. Then the user gives what its
 * goal needs and it has not said, or else the conversation is unscored.
 */
export function answerSecondTime(decision: Decision, reading: Reading, brief: Brief, view: UserView): Decision {
  const { kind, request } = decision;
  if ((request !== 'unclear' && request !== 'none') || (kind !== 'pursue' && kind !== 'leave')) return decision;
  const last = view.said.at(-1)?.act;
  if (last?.request !== 'unclear' && last?.request !== 'none' && last?.request !== 'detail') return decision;
  const awaited = turnsDown(reading.answer, brief) ? undefined : mayAwait(reading.answer.text);
  if (!awaited || mayAwait(view.messages.at(-3)?.content ?? '') !== awaited) return decision;
  // After an answer that was given, only the same request again shows that it missed.
  const isRepeated = view.messages.at(-3)?.content.endsWith(lastSentence(reading.answer.text));
  if (last.request === 'detail' && !isRepeated) return decision;

  const said = brief.read(listSaid(view.messages));
  const unsaid = brief.details.filter(
    (detail) => detail.values.length > 0 && !isStatedIn(said, detail) && !isWithheld(detail, brief, view),
  );
  const details = reading.question ? unsaid.filter((detail) => isWanted(detail, brief)) : [];
  if (details.length > 0) return { kind: 'inform', request: 'unclear', details };
  if (awaited === 'value' && unsaid.length === 0) return decision;
  const cause = awaited === 'yes' ? 'whether the agent offers what is wanted' : 'which fact the agent asks for';
  throw cannotAnswer(`The user cannot tell ${cause}`, reading);
}

export function cannotAnswer(cause: string, { question, answer }: Reading): Fault {
  const asked = shorten(question || lastSentence(answer.text));
  const message = `${cause}, so "${asked}" gets no answer. Add a rule for it, or have a stronger model play the user.`;
  return new Fault('simulator_error', message, { errorCode: 'user_error' });
}
