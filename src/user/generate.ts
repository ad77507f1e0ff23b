import { type Model, type ModelMessage, RESENDS_AFTER_NO_TOKENS } from '../model/model.ts';
import { Fault } from '../util/fault.ts';
import { shorten } from '../util/text.ts';
import {
  CUT_OFF,
  EMPTY,
  findReplyProblem,
  type GuardContext,
  type ParsedReply,
  parseReply,
  type ReplyProblem,
} from './guards.ts';

/** Room for a few sentences in any script. */
const MAX_TOKENS = 200;
/** For a model that spent its whole budget on hidden reasoning. */
const REASONING_MAX_TOKENS = 4000;
const CHANGED_REQUESTS = 4;
const TOLERATED_AFTER = 2;
const RETRY_TEMPERATURE = 0.7;

export interface Generation {
  model: Model;
  seed: number;
  /** The request's messages, with advice about the last problem if there was one. */
  messages(advice?: string): ModelMessage[];
  guards: GuardContext;
  onDiscard(text: string, reason: string): void;
  signal: AbortSignal;
}

/** Asks until the reply could be a person's, a bounded number of times. */
export async function generate({ model, seed, messages, guards, onDiscard, signal }: Generation): Promise<ParsedReply> {
  let [changes, resends, emptyReplies, maxTokens] = [0, 0, 0, MAX_TOKENS];
  let advice: string | undefined;
  let tolerable: ParsedReply | undefined;
  while (true) {
    const temperature = changes === 0 ? 0 : RETRY_TEMPERATURE;
    const reply = await model({ messages: messages(advice), temperature, seed: seed + changes, maxTokens }, signal);
    const parsed = parseReply(reply.text);
    const problem: ReplyProblem | undefined = findReplyProblem(reply, parsed, guards);
    if (!problem) return parsed;
    if (problem.tolerable) tolerable ??= parsed;
    if (tolerable && changes >= TOLERATED_AFTER) return tolerable;
    onDiscard(reply.text, problem.reason);

    if (problem === EMPTY && reply.usage.outputTokens === 0 && emptyReplies++ < RESENDS_AFTER_NO_TOKENS) continue;
    if ((problem === EMPTY || problem === CUT_OFF) && resends++ === 0) continue;
    if (problem === CUT_OFF && parsed.text === '') maxTokens = REASONING_MAX_TOKENS;
    advice = problem.advice;
    if (++changes > CHANGED_REQUESTS) {
      const last = `The last one: ${problem.reason} ("${shorten(reply.text)}").`;
      throw new Fault('simulator_error', `The user's model gave no usable reply. ${last}`, {
        errorCode: 'unusable_reply',
      });
    }
  }
}
