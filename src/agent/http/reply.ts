import { decoderFor, type HttpResponse } from '../../net/http.ts';
import { EventStream, parseEvent, type StreamEvent } from '../../net/server-events.ts';
import { OUTCOME_UNKNOWN } from '../../record/no-result.ts';
import { decoded, jsonIn } from '../../util/exact-json.ts';
import { isObject } from '../../util/json.ts';
import { valueAt } from '../../util/json-path.ts';
import { asFields } from '../../wire/fields.ts';
import { PROTOCOLS, responseProtocol, stopReasonIn, streamProtocol } from '../../wire/formats.ts';
import { readWholeResponse } from '../../wire/message.ts';
import { isRichMessage } from '../../wire/rich-parts.ts';
import { agentText, type Candidate, candidatesIn, isSpoken, stringsIn } from '../../wire/shapes.ts';
import type { SetPartialAnswer } from '../adapter.ts';
import type { AnswerObject, ReportedToolCall } from '../answer.ts';
import { findLeftOut, type Unread, withLeftOut } from '../left-out.ts';
import { type RichText, readRichText } from '../rich-answer.ts';
import {
  ADVICE_BY_STATUS,
  adviseReadings,
  ambiguousReply,
  BadReply,
  failedReply,
  type Reading,
  wrongFormat,
} from './bad-reply.ts';
import { namesText, type ReplyConfig } from './config.ts';
import { checkBody, checkEvents, withoutErrorMessage } from './failures.ts';
import { type ReplyContent, readPartialStream, readStream, type Stream, streamReadings } from './stream.ts';
import { toolCallsIn } from './tool-calls.ts';

/** A response, taken apart. `values` holds its body, or the data of each streamed event. */
export type Received = (Stream | (Omit<Stream, 'events' | 'isDone'> & { events?: undefined })) & { values: unknown[] };

export function isEventStream({ headers }: HttpResponse): boolean {
  return String(headers['content-type']).includes('text/event-stream');
}

/** Throws a `BadReply` on an error. `fed` is a stream that has been fed the body already. */
export function receive(response: HttpResponse, fed?: EventStream): Received {
  const { status, headers } = response;
  if (status >= 400) throw failedReply(`answered HTTP ${status}`, response);
  if (status >= 300) {
    const problem = `redirects to ${String(headers.location).split('?')[0]}`;
    throw new BadReply(problem, response, { advice: 'Redirects are not followed: correct system.http.url.' });
  }
  if (headers['x-vercel-ai-data-stream']) {
    const remedy = 'Only the streams of AI SDK 5 and later can be read. Send plain text, with toTextStreamResponse().';
    throw new BadReply('sent a data stream of AI SDK 4', response, { remedy, needsSetting: true });
  }
  const received = takeApart(response, parseBody, fed);
  if (received.events) checkEvents(received.events, response);
  else checkBody(received.values[0], response);
  return received;
}

function takeApart(response: HttpResponse, parse: typeof parseBody, stream = parseEventStream(response)): Received {
  const { status, headers, text } = response;
  const all = stream?.all() ?? parseJsonEvents(response);
  if (!all) {
    const body = parse(response);
    return { status, headers, text, values: [body], format: responseProtocol(body) };
  }
  const last = all.at(-1)?.data;
  const hasMarker = typeof last === 'string' && /^\s*(?:data: ?)?\[DONE\]\s*$/.test(last);
  const events = hasMarker ? all.slice(0, -1) : all;
  const format = headers['x-vercel-ai-ui-message-stream'] ? 'ai_sdk' : streamProtocol(events);
  const values = events.map(({ data }) => data);
  return { status, headers, text, values, events, format, isDone: stream?.isDone || hasMarker || saysDone(all, text) };
}

/** The parser drops a server-sent event that has a name and no data, so only the text shows such an ending. */
function saysDone(events: readonly StreamEvent[], text: string): boolean {
  const { kind = '', data } = events.at(-1) ?? {};
  return (
    /^(?:done|end)$/.test(kind) || asFields(data).done === true || /\nevent: ?(?:done|end)\s*$/.test(text.slice(-20))
  );
}

function parseEventStream(response: HttpResponse): EventStream | undefined {
  if (!isEventStream(response) && !/^(?:data|event): /.test(response.text)) return undefined;
  const stream = new EventStream();
  stream.feed(response.text);
  return stream;
}

/** JSON Lines, or the one long list in which Gemini streams unless it is asked for `alt=sse`. */
function parseJsonEvents({ headers, text }: HttpResponse): StreamEvent[] | undefined {
  if (/ndjson|jsonl/.test(String(headers['content-type']))) {
    return (text.match(/[^\r\n]+/g) ?? []).map((line) => parseEvent(line));
  }
  const chunks = /^\s*\[\s*\{\s*"candidates"/.test(text) && jsonIn(text);
  return Array.isArray(chunks) ? chunks.map((data) => ({ kind: 'message', data })) : undefined;
}

function parseBody(response: HttpResponse): unknown {
  const text = response.text.trim();
  if (/^<(?:!doctype|html)/i.test(text))
    throw new BadReply('answered with a web page', response, { advice: ADVICE_BY_STATUS[404] });
  const isJson = String(response.headers['content-type']).includes('json');
  const parsed = isJson || /^[{[]/.test(text) ? jsonIn(text) : undefined;
  if (isJson && text && parsed === undefined) throw new BadReply('answered with broken JSON', response);
  return parsed ?? text;
}

/** Of a stream, the last event that has one. */
export function foundAt({ values, headers }: Received, path: string): unknown {
  if (path.startsWith('header:')) return headers[path.slice('header:'.length).trim().toLowerCase()];
  return values.map((value) => valueAt(value, path)).findLast((found) => found !== undefined && found !== null);
}

/** `sent` is the user's message, which some servers send back. */
export function answerIn(received: Received, config: ReplyConfig, sent?: string): AnswerObject {
  const { reply, end = 'end' } = config;
  const { events, values } = received;
  const { text, calls, rivals } = events ? readStream(received, config) : readBody(received, config);
  const stop = stopReasonIn(values);
  if (stop === 'withheld') throw new BadReply('passed on a reply that its model blocked or could not finish', received);
  if (stop === 'tool') {
    const remedy = 'To have Sparring run the tools, use system.model.';
    throw new BadReply('asked for a tool to be run for it', received, { remedy, needsSetting: true });
  }
  if (rivals) throw ambiguousReply('sent several texts', received, withoutEcho(rivals.map(toReading), sent));
  if (sent && text?.trim() === sent.trim() && !namesText(config)) refuseEcho(received, sent);
  const toolCalls = chosenCalls(calls, values, config) as ReportedToolCall[];
  const rich = richTextIn(received, config, text);
  if (text === undefined && config.format && !reply && !events) throw wrongFormat(received, config.format);
  if (text === undefined && toolCalls.length === 0 && !rich) {
    const problem = reply ? `sent no text at "${reply}"` : 'sent no text in any usual place';
    throw new BadReply(problem, received, { advice: adviseReadings(readingsIn(received)) });
  }
  const usage = foundAt(received, 'usage') as AnswerObject['usage'];
  const answer = { text: text ?? '', ...rich, toolCalls, usage, end: foundAt(received, end) === true };
  return config.text_only
    ? answer
    : withLeftOut(answer, leftOutIn(received, config, `${text}\n${answer.text}\n${sent ?? ''}`));
}

function leftOutIn(
  { events, values, format }: Received,
  config: ReplyConfig & { conversation_id?: string },
  read: string,
): Unread[] {
  const paths = [config.reply, config.end, config.conversation_id];
  const named = paths.flatMap((path) => path?.split(/[.[\]]/) ?? []);
  const calls = typeof config.tool_calls === 'string' ? config.tool_calls.split(/[.[]/)[0] : undefined;
  const sent = events?.map(({ kind, data }) => toHolder(kind, data)) ?? values;
  const rest = calls ? sent.map((value) => ({ ...asFields(value), [calls]: undefined })) : sent;
  const protocol = config.format ?? format;
  // The chunks of a chat completion have the fields of a whole one.
  const shape = events && protocol !== 'openai' ? 'events' : 'fields';
  return findLeftOut(rest, { read, protocol: protocol && shape, named });
}

/** What a response had said and called when it failed or broke off. No client shows the text of an error status. */
export function partialAnswerIn(response: HttpResponse, config: ReplyConfig): unknown {
  const received = takeApart(response, ({ text }) => {
    const body = text.trim();
    return /^(?:[{["]|<(?:!doctype|html))/i.test(body) ? jsonIn(body) : body;
  });
  const { events, values } = received;
  const { text, calls } = events
    ? readPartialStream(received, config)
    : readBody({ ...received, values: values.map(withoutErrorMessage) }, config);
  const shown = response.status < 300 && { text, ...richTextIn(received, config, text) };
  return { ...shown, toolCalls: chosenCalls(calls, values, config) };
}

/** For the `Response` that an agent in this process returns. */
export async function answerInResponse(given: Response, setPartialAnswer: SetPartialAnswer): Promise<AnswerObject> {
  const config = { tool_calls: true };
  const response = { status: given.status, headers: Object.fromEntries(given.headers), text: '' };
  setPartialAnswer(() => partialAnswerIn(response, config));
  const decoder = decoderFor(response.headers['content-type'], false);
  for await (const chunk of given.body ?? []) response.text += decoder.decode(chunk, { stream: true });
  response.text += decoder.decode();
  try {
    return answerIn(receive(response), config);
  } catch (error) {
    if (!(error instanceof BadReply)) throw error;
    const remedy = "Return the answer's text in place of the Response, or reach the agent with system.http.";
    throw error.toError(error.describe('The agent'), error.diagnosis.readings && remedy);
  }
}

function readBody({ values: [body], format: named }: Received, { format, reply }: ReplyConfig): ReplyContent {
  const calls = toolCallsIn(body);
  const protocol = reply ? undefined : (format ?? named);
  if (format && PROTOCOLS[format].allowsPlainText && typeof body === 'string') return { text: body, calls };
  const items = protocol ? readWholeResponse(protocol, body) : [];
  if (items.length > 0) return { text: agentText(items) ?? '', calls };
  if (protocol && format) return { calls };
  // A path may start anywhere in the body, but does not lead through reasoning or tool traffic.
  const value = reply ? valueAt(body, reply, (inner) => inner === body || isSpoken(inner)) : body;
  const candidates = candidatesIn(value, undefined, reply);
  return candidates.length > 1 ? { calls, rivals: candidates } : { text: candidates[0]?.text, calls };
}

/** The settings that would find an answer in a response: its protocol, or else each place that has text. */
export function readingsIn({ events, values, format }: Received): Reading[] {
  if (format) return [{ settings: { format }, text: '' }];
  if (events) return streamReadings(events);
  const usual = candidatesIn(values[0]);
  return (usual.length > 0 ? usual : stringsIn(values[0])).map(toReading);
}

/** The readings of every different text in a response of no protocol, under any key, except an echo of `sent`. */
export function possibleAnswers(received: Received, sent: string): Reading[] {
  const { events, values } = received;
  const underAnyKey = events ? streamReadings(events, true) : stringsIn(values[0]).map(toReading);
  const all = withoutEcho([...readingsIn(received), ...underAnyKey], sent);
  return all.filter(({ text }, index) => all.findIndex((other) => other.text === text) === index);
}

/** Whether a reading's key says that it holds the answer, as `message` or `result` does not. */
export function isNamedAnswer({ settings }: Reading): boolean {
  return /(?:^|\.)(?:reply|answer)$/.test(settings.reply ?? '');
}

function withoutEcho(readings: Reading[], sent?: string): Reading[] {
  return sent ? readings.filter(({ text }) => text.trim() !== sent.trim()) : readings;
}

/** An agent may answer "Bye" with "Bye". That is doubted under the request's own key, or beside another text. */
function refuseEcho(received: Received, sent: string): void {
  const [echo] = readingsIn(received);
  if (!echo || received.format || isNamedAnswer(echo)) return;
  const others = possibleAnswers(received, sent);
  if (others.length > 0 || echo.settings.reply === 'message') {
    throw ambiguousReply("sent back the user's own message", received, others);
  }
}

function toReading({ path, text }: Candidate): Reading {
  return { settings: { reply: path || undefined }, text };
}

/** The answer with its buttons, cards and attachments, if it has any, or is several messages or none. */
function richTextIn({ events, values }: Received, config: ReplyConfig, text?: string): RichText | undefined {
  const { reply, text_only } = config;
  // An event's kind may be its only sign of being a card.
  const holders = events?.map(({ kind, data }) => toHolder(kind, data)) ?? [];
  // Under keys that only the path knows, buttons may stand beside the text at any level.
  const onPath = reply ? (events ? holders.slice() : values) : [];
  for (const value of onPath) holders.push(valueAt(value, reply ?? '', (inner) => holders.push(inner) > 0));
  const body = events ? undefined : values[0];
  // A path such as data.messages[*].text may lead through the list of messages, or end at it.
  const named = reply && !events ? valueAt(body, reply.replace(/\[\*\][^[]*$/, '')) : undefined;
  const rich = readRichText(text, Array.isArray(named) ? named : body, [body, ...holders]);
  return text_only && rich?.parts[0]?.type !== 'silence' ? undefined : rich;
}

function toHolder(type: string, data: unknown): unknown {
  return !isObject(data) && isRichMessage({ type }) ? { type, [type]: decoded(data) } : { ...asFields(data), type };
}

function chosenCalls(found: unknown[], values: unknown[], { tool_calls: where }: ReplyConfig): unknown[] {
  if (typeof where === 'string') return values.flatMap((value) => valueAt(value, where) ?? []);
  if (where === false) return [];
  // Without the setting no check relies on reported calls, so one whose outcome is unknown need not stop the scoring.
  return where ? found : found.filter((call) => valueAt(call, 'error') !== OUTCOME_UNKNOWN);
}
