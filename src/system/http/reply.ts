import { isObject } from '../../base/json.ts';
import type { Answer, ReportedToolCall } from '../../conversation/answer.ts';
import { quote } from '../../model/explain.ts';
import { parseJson } from '../../model/failure.ts';
import type { HttpResponse } from '../../model/http.ts';
import { valueAt } from '../path.ts';
import type { HttpConfig } from './config.ts';
import { EventStream, eventOf, type StreamEvent } from './events.ts';
import { textIn, toolCallsIn } from './shapes.ts';
import { streamedText, streamedToolCalls } from './stream.ts';

export type ReplyConfig = Pick<HttpConfig, 'reply' | 'reply_event' | 'separator' | 'tool_calls' | 'end'>;

/** A response, taken apart. */
export interface Received extends HttpResponse {
  /** The JSON body, or the data of each streamed event. */
  values: unknown[];
  events?: StreamEvent[];
}

/** A response that is no answer. */
export class BadReply extends Error {
  readonly response: HttpResponse;
  /** Set when it points at the settings, and not at a fault in the agent. */
  readonly advice: string | undefined;

  constructor(problem: string, response: HttpResponse, advice?: string) {
    super(problem);
    this.response = response;
    this.advice = advice;
  }

  /** Where `isInfrastructureError` looks. */
  get status(): number {
    return this.response.status;
  }

  describe(agent: string, secrets: string[] = []): string {
    const body = quote(this.response.text, secrets);
    return `${agent} ${this.message}. ${body ? `It sent: ${body}` : 'It sent no body.'}`;
  }
}

const ADVICE: Record<number, string> = {
  400: 'Check system.http.body.',
  401: 'Check system.http.headers.',
  403: 'Check system.http.headers.',
  404: 'Check system.http.url.',
  405: 'Check system.http.url and method.',
  415: 'Check the Content-Type in system.http.headers.',
  422: 'Check system.http.body.',
};

export function isEventStream({ headers }: HttpResponse): boolean {
  return String(headers['content-type']).includes('text/event-stream');
}

/** Throws a `BadReply` on an error. `stream` is one that has been fed the body already. */
export function receive(response: HttpResponse, stream?: EventStream): Received {
  const { status, headers, text } = response;
  if (status >= 400) throw new BadReply(`answered HTTP ${status}`, response, ADVICE[status]);
  if (status >= 300) {
    const problem = `redirects to ${String(headers.location).split('?')[0]}`;
    throw new BadReply(problem, response, 'Redirects are not followed: correct system.http.url.');
  }
  const events = stream?.all() ?? eventsIn(response);
  const values = events?.map(({ data }) => data) ?? [bodyOf(response)];
  const failure = events?.find(({ kind, data }) => kind === 'error' || (!/^tool/.test(kind) && valueAt(data, 'error')));
  if (failure) throw new BadReply('streamed an error', { ...response, text: JSON.stringify(failure.data) });
  if (!events && valueAt(values[0], 'error')) throw new BadReply('answered with an error', response);
  return { status, headers, text, values, events };
}

function eventsIn(response: HttpResponse): StreamEvent[] | undefined {
  if (isEventStream(response) || /^(?:data|event): /.test(response.text)) {
    const stream = new EventStream();
    stream.feed(response.text);
    return stream.all();
  }
  if (!/ndjson|jsonl/.test(String(response.headers['content-type']))) return undefined;
  return (response.text.match(/^.+/gm) ?? []).map((line) => eventOf(line));
}

function bodyOf(response: HttpResponse): unknown {
  const text = response.text.trim();
  if (/^<(?:!doctype|html)/i.test(text)) throw new BadReply('answered with a web page', response, ADVICE[404]);
  const isJson = String(response.headers['content-type']).includes('json');
  const parsed = isJson || /^[{[]/.test(text) ? parseJson(text) : undefined;
  if (isJson && text && parsed === undefined) throw new BadReply('answered with broken JSON', response);
  return parsed ?? text;
}

/** Of a stream, the last event that has one. */
export function foundAt({ values, headers }: Received, path: string): unknown {
  if (path.startsWith('header:')) return headers[path.slice('header:'.length).trim().toLowerCase()];
  return values.map((value) => valueAt(value, path)).findLast((found) => found !== undefined && found !== null);
}

export function answerIn(received: Received, config: ReplyConfig): Answer {
  const { reply, end = 'end' } = config;
  const { events, values } = received;
  const toolCalls = callsIn(received, config) as ReportedToolCall[];
  const text = events ? streamedText(events, config) : textIn(reply ? valueAt(values[0], reply) : values[0]);
  if (foundAt(received, 'choices.0.finish_reason') === 'tool_calls') {
    const advice = 'To have Sparring run the tools, use system.model.';
    throw new BadReply('asked for a tool to be run for it', received, advice);
  }
  if (text === undefined && toolCalls.length === 0) {
    const problem = reply ? `sent no text at "${reply}"` : 'sent no text in any usual place';
    throw new BadReply(problem, received, 'Say where the answer is in system.http.reply.');
  }
  const usage = foundAt(received, 'usage');
  return {
    text: text ?? '',
    toolCalls,
    usage: isObject(usage) ? usage : undefined,
    end: foundAt(received, end) === true,
  };
}

function callsIn({ events, values }: Received, { tool_calls: where }: ReplyConfig): unknown[] {
  if (typeof where === 'string') return values.flatMap((value) => valueAt(value, where) ?? []);
  if (where === false) return [];
  return events ? streamedToolCalls(events) : toolCallsIn(values[0]);
}
