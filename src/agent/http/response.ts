import { decoderFor } from '../../net/body.ts';
import type { Answer } from '../answer.ts';
import type { Case } from '../case.ts';
import { BadReply } from './bad-reply.ts';
import { answerIn, partialAnswerIn, receive } from './reply.ts';

const CONFIG = { tool_calls: true };

/** For the `Response` that an agent in this process returns. */
export async function answerInResponse(given: Response, setPartialAnswer: Case['setPartialAnswer']): Promise<Answer> {
  const headers = Object.fromEntries(given.headers);
  const response = { status: given.status, headers, text: '' };
  setPartialAnswer(() => partialAnswerIn(response, CONFIG));
  const decoder = decoderFor(headers['content-type'], false);
  for await (const chunk of given.body ?? []) response.text += decoder.decode(chunk, { stream: true });
  response.text += decoder.decode();
  try {
    return answerIn(receive(response), CONFIG);
  } catch (error) {
    throw error instanceof BadReply ? error.toError(error.describe('The agent')) : error;
  }
}
