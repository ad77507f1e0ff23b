import type { StreamEvent } from '../../net/server-events.ts';
import { isObject } from '../../util/json.ts';
import { valueAt } from '../path.ts';
import { NOT_FINISHED, OUTCOME_UNKNOWN } from '../reported-call.ts';
import { UnclearReply } from './bad-reply.ts';
import { isFailureEvent } from './failures.ts';
import { Messages, PROTOCOLS, type Protocol } from './protocols.ts';
import type { Received, ReplyConfig } from './reply.ts';
import { isSpoken, textIn } from './shapes.ts';
import { CallList, toolCallsIn } from './tool-calls.ts';

const SPEECH_WORD = /^(?:delta|token|chunk|text|content|answer|reply|message|response)s?$/;
const NEUTRAL_WORD =
  /^(?:agent|assistant|ai|bot|chat|llm|model|on|new|output|stream|streaming|partial|event|run|thread|data)$/;
const UNSPOKEN = /^data-|reason|think|thought|tool|function|mcp|_call/i;
const ASIDE = new RegExp(
  `${UNSPOKEN.source}|input|argument|start|stop|done|complete|end$|finish|final|status|created|added|progress|debug|^log|user|human|system`,
  'i',
);
const SUMMARY = /done|complete|end$|final|result/i;
const TOOL_EVENT = /^(?!data-).*(?:tool|function)/i;
const FAILED_TOOL_EVENT = /error|fail|denied|reject|cancel|approval.?requ/i;

type Stream = Received & { events: StreamEvent[] };

interface Piece extends StreamEvent {
  text: string;
}

export interface Streamed {
  /** Undefined when no event has any. */
  text: string | undefined;
  calls: unknown[];
}

/** Reads a stream by its protocol, or else by the settings and the names of its events. */
export function readStream(stream: Stream, config: ReplyConfig): Streamed {
  const { events } = stream;
  const protocol = protocolOf(events);
  if (protocol ? !protocol.isFinished(events, stream.isDone) : endsWithinEvent(events)) {
    const remedy = 'It is not known whether the agent or its provider broke off. End each stream as its protocol says.';
    const last = JSON.stringify(events.at(-1)?.data);
    throw new UnclearReply('ended its stream before the answer was finished', { ...stream, text: last }, remedy);
  }
  const { messages, calls } = readEvents(events, protocol);
  return { text: spokenText(stream, config, messages), calls };
}

/** What a stream that failed or broke off had sent, without the words of its errors. */
export function readPartialStream(stream: Stream, config: ReplyConfig): Streamed {
  const events = endsWithinEvent(stream.events) ? stream.events.slice(0, -1) : stream.events;
  const { messages, calls } = readEvents(events, protocolOf(events), NOT_FINISHED);
  try {
    const baselineRun = events.filter((event) => !isFailureEvent(event, stream));
    return { text: spokenText({ ...stream, events: baselineRun }, config, messages), calls };
  } catch (error) {
    if (error instanceof UnclearReply) return { text: undefined, calls };
    throw error;
  }
}

function protocolOf(events: readonly StreamEvent[]): Protocol | undefined {
  return PROTOCOLS.find(({ recognises }) => events.some(({ kind, data }) => isObject(data) && recognises(kind, data)));
}

function spokenText(stream: Stream, config: ReplyConfig, messages: Messages | undefined): string | undefined {
  if (!messages) return customText(stream, config);
  const isChosen = config.reply !== undefined || config.reply_event !== undefined;
  return isChosen ? customText(stream, { reply_pieces: 'join', ...config }) : messages.text();
}

/** Only a protocol says what the messages are. */
function readEvents(
  events: readonly StreamEvent[],
  protocol: Protocol | undefined,
  ifCutShort?: string,
): { messages?: Messages; calls: unknown[] } {
  if (!protocol) return { calls: customCalls(events) };

  const [calls, messages] = [new CallList(), new Messages()];
  const read = protocol.reader(calls, messages);
  for (const { kind, data } of events) if (isObject(data)) read(kind, data);
  // A server may relay a model's stream, and report its own calls in events of its own.
  const paired = calls.all(ifCutShort);
  const listed = customCalls(
    events.filter(({ kind, data }) => kind === 'tool_call' || kind === 'tool_result' || listsCalls(data)),
  );
  return {
    messages,
    calls: [...paired.filter(({ error }) => listed.length === 0 || error !== OUTCOME_UNKNOWN), ...listed],
  };
}

function endsWithinEvent(events: readonly StreamEvent[]): boolean {
  const last = events.at(-1)?.data;
  return typeof last === 'string' && last.startsWith('{') && isObject(events.at(-2)?.data);
}

function customText(stream: Stream, config: ReplyConfig): string | undefined {
  const { reply, reply_event: wanted } = config;
  const textOf = ({ data }: StreamEvent): string | undefined => {
    // An event that was asked for by name is speech, whatever its type says.
    const value = wanted && isObject(data) ? { ...data, type: undefined } : data;
    return textIn(reply ? valueAt(value, reply, isSpoken) : value, '');
  };
  const pieces: Piece[] = [];
  for (const event of stream.events) {
    const { kind, name } = event;
    const isCandidate = wanted ? kind === wanted || name === wanted : !ASIDE.test(kind) && !ASIDE.test(name ?? '');
    const text = isCandidate ? textOf(event) : undefined;
    if (text && (wanted || reply || isSpeech(kind, stream))) pieces.push({ ...event, text });
  }
  if (pieces.length > 0) return joined(pieces, stream, config);
  if (wanted) return undefined;
  const summaries = stream.events.filter(
    ({ kind, data }) => SUMMARY.test(kind) && !UNSPOKEN.test(kind) && isObject(data),
  );
  return summaries.map(textOf).findLast(Boolean);
}

/** A name such as `retrieved_content` may or may not stand for the answer. */
function isSpeech(kind: string, stream: Stream): boolean {
  const words = kind
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  if (!words.some((word) => SPEECH_WORD.test(word))) return false;
  if (words.every((word) => SPEECH_WORD.test(word) || NEUTRAL_WORD.test(word))) return true;
  const remedy = 'Name the events that hold the answer in system.http.reply_event.';
  throw new UnclearReply(`streamed text in "${kind}" events, which may not be meant for the user`, stream, remedy, {
    needsSetting: true,
  });
}

function joined(pieces: Piece[], stream: Stream, config: ReplyConfig): string {
  const texts = pieces.map(({ text }) => text);
  const { reply_pieces: mode, separator = '' } = config;
  const last = texts.at(-1) ?? '';
  if (mode === 'last' || texts.length === 1) return last;
  if (mode === 'join') return texts.join(separator);

  const repeatsAll = last.trim() !== '' && last.trim() === texts.slice(0, -1).join(separator).trim();
  // An event of another shape that has all the words again is a summary.
  if (repeatsAll && shapeOf(pieces.at(-1)) !== shapeOf(pieces.at(-2)) && texts.length > 2) return last;
  const growing = texts.filter(
    (text, index) => index > 0 && text !== texts[index - 1] && text.startsWith(texts[index - 1] ?? ''),
  );
  const isChain = texts.every((text, index) => text.startsWith(texts[index - 1] ?? ''));
  if (!repeatsAll && !isChain && 2 * growing.length < texts.length - 1) return texts.join(separator);
  const remedy =
    'Set system.http.reply_pieces to join if each event adds to the answer, or to last if the last one holds all of it.';
  throw new UnclearReply('streamed pieces that may either add to the answer or repeat it', stream, remedy, {
    needsSetting: true,
  });
}

function shapeOf(event: StreamEvent | undefined): string {
  return [event?.kind, ...(isObject(event?.data) ? Object.keys(event.data) : [])].join();
}

function listsCalls(data: unknown): boolean {
  return isObject(data) && Boolean(data.tool_calls ?? data.toolCalls);
}

/** `tool_call` events, with their `tool_result`s, and the calls that other events list. */
function customCalls(events: readonly StreamEvent[]): unknown[] {
  const calls = new CallList();
  const listed: unknown[] = [];
  /** The tools that events in an unknown form mention. */
  const unread = new Set<unknown>();
  for (const { kind, data } of events) {
    const fields = isObject(data) ? data : {};
    const name = fields.name ?? fields.toolName ?? fields.tool_name ?? fields.tool ?? valueAt(fields, 'function.name');
    const id = fields.tool_call_id ?? fields.toolCallId ?? fields.call_id ?? fields.id;
    if (kind === 'tool_call' && typeof name === 'string') {
      calls.add(id ?? name, fields);
    } else if (kind === 'tool_result' && calls.has(id ?? name)) {
      calls.settle(id ?? name, {
        status: undefined,
        state: undefined,
        result: fields.output ?? fields.content,
        ...fields,
      });
    } else if (FAILED_TOOL_EVENT.test(kind) && calls.has(id ?? name)) {
      calls.settle(id ?? name, { error: fields.error || fields.message || `The call ended in a "${kind}" event.` });
    } else if (TOOL_EVENT.test(kind) && !listsCalls(data)) unread.add(typeof name === 'string' ? name : undefined);
    else listed.push(...toolCallsIn(data));
  }
  const read = [...calls.all(), ...listed];
  if (unread.size > 1 || read.length > 0) unread.delete(undefined);
  for (const call of read)
    unread.delete(valueAt(call, 'name') ?? valueAt(call, 'tool') ?? valueAt(call, 'function.name'));
  return [...read, ...[...unread].map((name) => ({ name: name ?? 'a tool', error: OUTCOME_UNKNOWN }))];
}
