import { randomUUID } from 'node:crypto';
import { ambiguousReply, BadReply, type Reading, spellSettings } from '../../agent/http/bad-reply.ts';
import { buildTurnRequest, type HttpConfig, namesText, type ReplyConfig } from '../../agent/http/config.ts';
import { answerIn, isEventStream, type Received, readingsIn, receive } from '../../agent/http/reply.ts';
import { compileRequest } from '../../agent/http/request.ts';
import { HttpError, send } from '../../net/http.ts';
import { EventStream } from '../../net/server-events.ts';

const TIMEOUT_MS = 120_000;
const MESSAGE = 'Hello';

export interface ProbeOptions {
  signal?: AbortSignal;
  onWarning?(message: string): void;
  /** Asked when the response can be read in several ways. Without it, no setting is written for such a response. */
  chooseReading?(readings: Reading[]): Promise<Reading>;
}

/** Sends the agent one message, and adds the `format` or the path by which its response is read. */
export async function probeAgent(http: HttpConfig, options: ProbeOptions): Promise<HttpConfig> {
  try {
    const settings = await findSettings(await greet(http, options.signal), options);
    // A format also chooses the request, so the request that worked is written out where the two differ.
    const { body } = buildTurnRequest(http);
    const isSameRequest = !settings.format || (settings.format === 'openai' && 'model' in Object(body));
    // A path alone would also waive the refusal of answers with buttons or cards, which nobody has asked for.
    const text_only = namesText(settings) ? false : undefined;
    return { ...http, ...settings, text_only, body: isSameRequest ? undefined : body };
  } catch (error) {
    if (!(error instanceof BadReply || error instanceof HttpError)) throw error;
    const problem = error instanceof BadReply ? error.message : `gave no answer (${error.message})`;
    const advice = error instanceof BadReply && error.diagnosis.readings ? `\n${error.diagnosis.remedy}` : '';
    options.onWarning?.(`The agent ${problem}, so sparring.yaml does not say how its replies are read.${advice}`);
    return http;
  }
}

async function greet(http: HttpConfig, signal?: AbortSignal): Promise<Received> {
  const values: Record<string, unknown> = {
    message: MESSAGE,
    messages: [{ role: 'user', content: MESSAGE }],
    conversation_id: randomUUID(),
    context: {},
    options: {},
    now: new Date().toISOString(),
  };
  const request = compileRequest(buildTurnRequest(http), 'http')((name) => values[name]);
  const stream = new EventStream();
  request.onText = (piece, response) => isEventStream(response) && stream.feed(piece);
  return receive(await send(request, { timeoutMs: TIMEOUT_MS, signal }));
}

/** Adds settings until the response can be read. A stream may need two rounds: which events, and how they add up. */
async function findSettings(received: Received, options: ProbeOptions, chosen?: ReplyConfig): Promise<ReplyConfig> {
  try {
    const { text } = answerIn(received, chosen ?? {});
    return chosen ?? readingsIn(received).find((one) => one.settings.format || one.text === text)?.settings ?? {};
  } catch (error) {
    if (!(error instanceof BadReply)) throw error;
    const { advice, readings = advice && !chosen ? readingsIn(received) : [] } = error.diagnosis;
    if (readings.length === 0) throw error;
    const reading = readings.length === 1 ? readings[0] : await options.chooseReading?.(readings);
    if (!reading) throw error.diagnosis.readings ? error : ambiguousReply('sent several texts', received, readings);
    const settings = { ...chosen, ...reading.settings };
    if (chosen && spellSettings(settings) === spellSettings(chosen)) throw error;
    return findSettings(received, options, settings);
  }
}
