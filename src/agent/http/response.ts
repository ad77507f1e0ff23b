import { decoderFor } from '../../net/http.ts';
import { Fault } from '../../util/fault.ts';
import type { SessionHost } from '../adapter.ts';
import type { Answer } from '../answer.ts';
import { AmbiguousReply, BadReply } from './bad-reply.ts';
import { answerIn, partialAnswerIn, receive } from './reply.ts';

const CONFIG = { tool_calls: true };

/** For the `Response` that an agent in this process returns. */
export async function answerInResponse(
  given: Response,
  setPartialAnswer: SessionHost['setPartialAnswer'],
): Promise<Answer> {
  const headers = Object.fromEntries(given.headers);
  const response = { status: given.status, headers, text: '' };
  setPartialAnswer(() => partialAnswerIn(response, CONFIG));
  const decoder = decoderFor(headers['content-type'], false);
  for await (const chunk of given.body ?? []) response.text += decoder.decode(chunk, { stream: true });
  response.text += decoder.decode();
  try {
    return answerIn(receive(response), CONFIG);
  } catch (error) {
    if (!(error instanceof BadReply)) throw error;
    const message = error.describe('The agent');
    if (!(error instanceof AmbiguousReply)) throw error.toError(message);
    const remedy = "Return the answer's text in place of the Response, or reach the agent with system.http.";
    throw new Fault('infrastructure_error', `${message}\n${remedy}`, { halts: 'bad_input' });
  }
}
