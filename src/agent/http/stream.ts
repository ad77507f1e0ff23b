import type { HttpResponse } from '../../net/http.ts';
import type { StreamEvent } from '../../net/server-events.ts';
import { NOT_FINISHED, type NoResult, OUTCOME_UNKNOWN } from '../../record/no-result.ts';
import { isObject } from '../../util/json.ts';
import { valueAt } from '../../util/json-path.ts';
import { memo } from '../../util/memo.ts';
import { PROTOCOLS, type ProtocolName, readStreamedResponse } from '../../wire/formats.ts';
import { isRichMessage } from '../../wire/rich-parts.ts';
import { agentText, type Candidate, candidatesIn, isSpoken, stringsIn, TEXT_KEYS } from '../../wire/shapes.ts';
import { ambiguousReply, BadReply, type Reading, wrongFormat } from './bad-reply.ts';
import type { ReplyConfig } from './config.ts';
import { namesText } from './config.ts';
import { findFailure } from './failures.ts';
import { CallList, callsInEvents, reportsCalls } from './tool-calls.ts';

/** The events that hold the answer unless `reply_event` names others. One without a name is a `message`. */
const TEXT_EVENTS = ['chunk', 'text-delta', ...TEXT_KEYS];
const IGNORED_EVENTS = ['ping', 'status', 'progress', 'context'];

export interface Stream extends HttpResponse {
  events: StreamEvent[];
  /** The protocol that the response names. */
  format?: ProtocolName;
  /** It ended with `[DONE]`, `done: true`, or an event named `done` or `end`. */
  isDone: boolean;
}

export interface ReplyContent {
  text?: string;
  calls: unknown[];
  /** The texts between which a setting must choose. */
  rivals?: Candidate[];
}

/** The pieces at one path, in the events of one kind. */
interface Source {
  kind: string;
  path: string;
  pieces: string[];
}

/** Reads a stream by its protocol, or else by the settings. */
export function readStream(stream: Stream, config: ReplyConfig): ReplyContent {
  const { events, format } = stream;
  if (config.format && format !== config.format && !namesText(config)) throw wrongFormat(stream, config.format);
  const remedy = whyUnfinished(stream, config);
  if (remedy) {
    const last = JSON.stringify(events.at(-1)?.data) ?? '';
    throw new BadReply(
      'ended its stream before the answer was finished',
      { ...stream, text: last },
      { remedy, errorCode: 'broken_stream' },
    );
  }
  const content = readEvents(events, format);
  return { ...content, text: spokenText(stream, config, content.text) };
}

/** Any stated ending will do, unless the events themselves show a break. */
function whyUnfinished({ events, format, isDone }: Stream, { ends_on_close }: ReplyConfig): string | undefined {
  const protocol = format && PROTOCOLS[format];
  if (protocol?.isFinished(events)) return undefined;
  const isCut = endsWithinEvent(events) || (protocol && isDone && endsWithinEvent(events.slice(0, -1)));
  if (isCut || protocol?.brokeOff?.(events)) {
    return 'It is not known whether the agent or its provider broke off. Close each event and text that a stream opens.';
  }
  if (!protocol || isDone || ends_on_close) return undefined;
  return `End each stream with ${protocol.ending}, or with [DONE]. If the connection's clean close is its only ending, add this to system.http:\n  ends_on_close: true`;
}

/** What a stream that failed or broke off had sent, without the words of its errors. */
export function readPartialStream(stream: Stream, config: ReplyConfig): ReplyContent {
  const events = endsWithinEvent(stream.events) ? stream.events.slice(0, -1) : stream.events;
  const { text, calls } = readEvents(events, stream.format, NOT_FINISHED);
  try {
    const withoutFailures = events.filter((event) => !findFailure(event, stream));
    return { text: spokenText({ ...stream, events: withoutFailures }, config, text), calls };
  } catch (error) {
    if (error instanceof BadReply) return { calls };
    throw error;
  }
}

function readEvents(events: readonly StreamEvent[], format?: ProtocolName, ifCutShort?: NoResult): ReplyContent {
  if (!format) return { calls: callsInEvents(events) };
  const items = readStreamedResponse(format, events);
  const paired = new CallList().addItems(items).all(ifCutShort);
  // A server may relay a model's stream, and report its own calls in events of its own.
  const listed = callsInEvents(events.filter(reportsCalls));
  return {
    text: agentText(items),
    calls: [...paired.filter(({ error }) => listed.length === 0 || error !== OUTCOME_UNKNOWN), ...listed],
  };
}

function endsWithinEvent(events: readonly StreamEvent[]): boolean {
  const last = events.at(-1)?.data;
  return typeof last === 'string' && last.startsWith('{') && isObject(events.at(-2)?.data);
}

function spokenText(stream: Stream, config: ReplyConfig, protocolText?: string): string | undefined {
  if (stream.format && !namesText(config)) return protocolText;
  const settings: ReplyConfig = stream.format ? { reply_pieces: 'join', ...config } : config;
  const sources = sourcesIn(stream.events, settings);
  const main = sources.find(({ kind }) => namesText(config) || TEXT_EVENTS.includes(kind));
  // Sources that agree, such as tokens and a last event that repeats them, leave nothing to choose.
  const texts = new Set(sources.map((source) => joinPieces(source, settings).trim()));
  if (texts.size > 1 || (texts.size === 1 && !main)) {
    const readings = sources.map((source) => toReading(source, settings));
    throw ambiguousReply('streamed text that may or may not be its answer', stream, readings);
  }
  if (main && !settings.reply_pieces && mayEndWithWhole(main.pieces, settings)) {
    const readings = (['join', 'last'] as const).map((reply_pieces) => ({
      settings: { reply_pieces },
      text: joinPieces(main, { ...settings, reply_pieces }),
    }));
    throw ambiguousReply('streamed pieces that may either add to the answer or repeat it', stream, readings);
  }
  return main && joinPieces(main, settings);
}

/** The settings that would read text from a stream of no protocol, under the usual keys or else under any. */
export function streamReadings(events: readonly StreamEvent[], underAnyKey = false): Reading[] {
  const usual = underAnyKey ? [] : sourcesIn(events, {});
  const sources = usual.length > 0 ? usual : sourcesIn(events, {}, (value) => stringsIn(value));
  return sources.map((source) => toReading(source, {}));
}

function sourcesIn(events: readonly StreamEvent[], config: ReplyConfig, find = candidatesIn): Source[] {
  const { reply, reply_event: wanted } = config;
  const sources = new Map<string, Source>();
  for (const event of events) {
    const { kind, name, data } = event;
    if (wanted ? kind !== wanted && name !== wanted : !mayHoldAnswer(event)) continue;
    // An event that was asked for by name is speech, whatever its type says.
    const value = wanted && isObject(data) ? { ...data, type: undefined } : data;
    for (const { path, text } of find(reply ? valueAt(value, reply, isSpoken) : value, '', reply)) {
      if (!text) continue;
      const label = wanted ?? eventLabel(event);
      memo(sources, `${label} ${path}`, () => ({ kind: label, path, pieces: [] })).pieces.push(text);
    }
  }
  return [...sources.values()];
}

function mayHoldAnswer({ kind, name = kind, data }: StreamEvent): boolean {
  const isEndMarker = (name === 'done' || name === 'end') && !isObject(data);
  const allows = (type: string): boolean =>
    TEXT_EVENTS.includes(type) || (!IGNORED_EVENTS.includes(type) && isSpoken({ type }) && !isRichMessage({ type }));
  return !isEndMarker && allows(kind) && allows(name);
}

/** An event has a name, and a `type` in its data. Either may be the one that sets it apart from the answer's. */
function eventLabel({ kind, name = kind }: StreamEvent): string {
  return TEXT_EVENTS.includes(kind) && !TEXT_EVENTS.includes(name) ? name : kind;
}

function joinPieces({ pieces }: Source, { reply_pieces, separator = '' }: ReplyConfig): string {
  return reply_pieces === 'last' ? (pieces.at(-1) ?? '') : pieces.join(separator);
}

function toReading(source: Source, config: ReplyConfig): Reading {
  return { settings: { reply_event: source.kind, reply: source.path || undefined }, text: joinPieces(source, config) };
}

/** Whether `reply_pieces: last` would make sense of the pieces too, so that joining them would be a guess. */
function mayEndWithWhole(pieces: readonly string[], { separator = '' }: ReplyConfig): boolean {
  const earlier = pieces.slice(0, -1);
  const [previous, last] = pieces.slice(-2).map((piece) => piece.trim());
  if (!last) return false;
  const extendsPrevious =
    previous && last.startsWith(previous) && earlier.every((piece) => piece.trim().length <= last.length);
  return Boolean(extendsPrevious) || last === earlier.join(separator).trim();
}
