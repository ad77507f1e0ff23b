import { randomUUID } from 'node:crypto';
import { BadReply, MAX_READINGS_SHOWN, type Reading } from '../../agent/http/bad-reply.ts';
import { buildTurnRequest, type HttpConfig, namesText, type ReplyConfig } from '../../agent/http/config.ts';
import {
  answerIn,
  isEventStream,
  isNamedAnswer,
  possibleAnswers,
  type Received,
  readingsIn,
  receive,
} from '../../agent/http/reply.ts';
import { compileRequest } from '../../agent/http/request.ts';
import { HttpError, send } from '../../net/http.ts';
import { EventStream } from '../../net/server-events.ts';
import { shorten } from '../../redact/cut.ts';
import { InputError } from '../../util/errors.ts';
import { shellWord } from '../../util/text.ts';
import { findBody } from './openapi.ts';

const TIMEOUT_MS = 120_000;
/** No agent answers this in the same words, so the same words are an echo. */
const MESSAGE = 'Hello, what can you do for me?';

export interface ProbeOptions {
  signal?: AbortSignal;
  onWarning?(message: string): void;
  /** Where the answer is, if the user has said so. */
  reading?: Pick<ReplyConfig, 'reply' | 'reply_event' | 'reply_pieces' | 'tool_calls'>;
  /** Asked when the response can be read in several ways. Without it, such a response is bad input. */
  chooseReading?(readings: Reading[]): Promise<Reading>;
}

/** Sends the agent one message, and adds the settings that its response needs. */
export async function probeAgent(http: HttpConfig, options: ProbeOptions): Promise<HttpConfig> {
  try {
    const settings = await findSettings(await greet(http, options.signal), options);
    // A format also chooses the request, so the request that worked is written out where the two differ.
    const { body } = buildTurnRequest(http);
    const isSameRequest = !settings.format || (settings.format === 'openai' && 'model' in Object(body));
    return { ...http, ...settings, body: isSameRequest ? http.body : body };
  } catch (error) {
    if (!(error instanceof BadReply || error instanceof HttpError)) throw error;
    // FastAPI answers so to a body with other fields than the route's.
    const wantsOtherBody = error instanceof BadReply && error.response.status === 422 && !http.body;
    const body = wantsOtherBody && (await findBody(http.url, options.signal));
    if (body) return probeAgent({ ...http, body }, options);
    const problem = error instanceof BadReply ? error.message : `gave no answer (${error.message})`;
    options.onWarning?.(`The agent ${problem}, so Sparring could not learn how its replies are read.`);
    return { ...http, ...options.reading };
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

/** A stream may need two choices: which events, and how they add up. */
async function findSettings(received: Received, options: ProbeOptions): Promise<ReplyConfig> {
  let settings: ReplyConfig = { ...options.reading };
  if (!namesText(settings)) settings = { ...settings, ...(await locateAnswer(received, options)) };
  for (let choices = 0; ; choices++) {
    const refusal = findRefusal(received, settings);
    if (!refusal) return settings;
    const { readings = [] } = refusal.diagnosis;
    if (readings.length < 2 || choices === 2) throw refusal;
    settings = { ...settings, ...(await choose(readings, options)) };
  }
}

/** Gives no path where the default reading will do, because a path turns off its refusal of rival texts and echoes. */
async function locateAnswer(received: Received, options: ProbeOptions): Promise<ReplyConfig> {
  if (received.format) return { format: received.format };
  const readings = possibleAnswers(received, MESSAGE);
  const [usual] = readingsIn(received);
  if (!usual) return {};
  if (readings.length === 0) throw new InputError('The agent only repeated the greeting, so nothing was written.');
  const isRead = !findRefusal(received, { reply_pieces: 'join' }) && usual.text === readings[0]?.text;
  return isRead && (readings.length === 1 || isNamedAnswer(usual)) ? {} : choose(readings, options);
}

/** Buttons are overlooked here, since they do not change where the text is. */
function findRefusal(received: Received, settings: ReplyConfig): BadReply | undefined {
  try {
    answerIn(received, { ...settings, text_only: true }, MESSAGE);
    return undefined;
  } catch (error) {
    if (error instanceof BadReply) return error;
    throw error;
  }
}

async function choose(readings: Reading[], { chooseReading }: ProbeOptions): Promise<ReplyConfig> {
  const chosen = readings.length === 1 ? readings[0] : await chooseReading?.(readings);
  if (chosen) return chosen.settings;
  const options = readings.slice(0, MAX_READINGS_SHOWN).map(({ settings, text }) => {
    const flags = Object.entries(settings).flatMap(([key, value]) =>
      value === undefined ? [] : `--${key.replace('_', '-')} ${shellWord(String(value))}`,
    );
    return `  ${flags.join(' ')}  # ${JSON.stringify(shorten(text, 60))}`;
  });
  const problem = "More than one text could be the agent's answer, so nothing was written.";
  throw new InputError([`${problem} Add one of these to the command:`, ...options].join('\n'));
}
