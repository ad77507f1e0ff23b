import { foldName } from '../config/place.ts';
import type { Part } from '../record/parts.ts';
import { decoded } from '../util/exact-json.ts';
import type { Json } from '../util/json.ts';
import { asFields, asText, decodedTwice, type Fields } from './fields.ts';

/** What a tool gave back. */
export interface LoggedOutcome {
  value: Json;
  failed: boolean;
}

export interface CallItem {
  kind: 'call';
  id?: string;
  name: string;
  args: Json;
  /** Set where the user made the call, with a tool of its own. */
  by?: 'user';
  /** Known from the tool's own span. A result among the messages replaces its value. */
  outcome?: LoggedOutcome;
  /** The call's other fields, such as `status` or `readOnly`, where an agent reports more than the format defines. */
  stated?: Fields;
  /** The format gives the result of every call that ran, so a call without one did not run. */
  needsResult?: boolean;
  /** The log shows that it ran, so it needs no result to count. */
  hasRun?: boolean;
}

export interface ResultItem extends LoggedOutcome {
  kind: 'result';
  id?: string;
  name?: string;
  /** What a tool's message says of its progress, such as `pending`. */
  status?: string;
}

export interface TextItem {
  kind: 'system' | 'user' | 'agent';
  text: string;
  /** An agent's buttons, cards and data, which `text` includes. */
  parts?: Part[];
}

/** Something that a record has no place for. It travels with the messages, so a repeated history counts it once. */
export interface OmittedItem {
  kind: 'omitted';
  reason: string;
  /** Set where a turn may be missing for it. Code goes by this, and `reason` is only shown. */
  code?: 'unknown_sender' | 'unknown_shape' | 'broken_entry';
}

/** Every format is read into a list of these. */
export type Item = TextItem | CallItem | ResultItem | OmittedItem;

/** What was sent to a model or an agent, and what came back. */
export interface ModelExchange {
  input: Item[];
  output: Item[];
}

/** Reads a part of a message's content, or gives undefined when the part is not of its format. */
export type PartReader = (part: Fields, speaker: TextItem['kind']) => Item[] | undefined;

export const REASONING = omitted('reasoning');
export const IMAGE = omitted('image');
export const AUDIO = omitted('audio');
export const ATTACHMENT = omitted('attached file');
export const NAMELESS_CALL = omitted('tool call without a name');

export function omitted(reason: string, code?: OmittedItem['code']): OmittedItem {
  return { kind: 'omitted', reason, code };
}

export function unknownShape(what: 'message' | 'response' | 'part'): OmittedItem {
  return omitted(`${what} in an unknown shape`, 'unknown_shape');
}

export function isSystem(item: Item): boolean {
  return item.kind === 'system';
}

/** Nothing for blank text, which is how most formats spell a message that only calls tools. */
export function said(kind: TextItem['kind'], value: unknown): Item[] {
  const text = asText(value);
  return text?.trim() ? [{ kind, text }] : [];
}

export function call(id: unknown, name: unknown, args: unknown, more?: Partial<CallItem>): CallItem | OmittedItem {
  const tool = asText(name);
  if (tool === undefined) return NAMELESS_CALL;
  return { kind: 'call', id: asText(id), name: tool, args: decoded(args === '' ? null : args) ?? {}, ...more };
}

/** The tool that a call names, in the spelling of OpenAI, Anthropic, LangChain or the AI SDK. */
export function toolNameIn(report: unknown): unknown {
  const { function: nested, name, toolName, tool_name, tool } = asFields(report);
  return asFields(nested).name ?? name ?? toolName ?? tool_name ?? tool;
}

/** Whether a call, as an agent reports it, also says how it went. */
export function statesOutcome(report: Fields): boolean {
  return ['result', 'output', 'error', 'errorText', 'status', 'state'].some((key) => key in report);
}

/** A result, followed by the images that were taken out of it. */
export function result(id: unknown, name: unknown, content: unknown, failed = false): [ResultItem, ...Item[]] {
  const withValue = (value: unknown): ResultItem => ({
    kind: 'result',
    id: asText(id),
    name: asText(name),
    failed,
    value: decoded(value),
  });
  if (!Array.isArray(content) || content.length === 0 || !content.every(isContentBlock)) return [withValue(content)];
  const texts = content.map((block) => asFields(block).text).filter((text) => typeof text === 'string');
  return [withValue(texts.join('\n')), ...Array(content.length - texts.length).fill(IMAGE)];
}

/** A result as the tool returned it, with no provider's content blocks around it. */
export function rawResult(id: unknown, value: unknown, failed = false): ResultItem {
  return { kind: 'result', id: asText(id), value: (value ?? null) as Json, failed };
}

/** Tells a provider's content blocks from a tool's own list of things that have a `type`. */
function isContentBlock(block: unknown): boolean {
  const { type, text, source, image_url, data } = asFields(block);
  if (type === 'text' || type === 'input_text') return typeof text === 'string';
  return /^(?:input_)?image|^media$/.test(asText(type) ?? '') && (source ?? image_url ?? data) !== undefined;
}

type Speaker = TextItem['kind'] | 'tool';

const NAMES: Record<Speaker, string[]> = {
  system: ['system', 'developer'],
  user: ['user', 'human', 'customer', 'client', 'visitor', 'caller'],
  agent: ['assistant', 'agent', 'ai', 'bot', 'chatbot', 'model', 'gpt', 'chatgpt', 'support', 'operator'],
  tool: ['tool', 'function', 'observation'],
};
const SPEAKERS = new Map(
  Object.entries(NAMES).flatMap(([speaker, names]) => names.map((name) => [name, speaker as Speaker] as const)),
);

export function speakerOf(role: unknown): Speaker | undefined {
  if (typeof role !== 'string') return undefined;
  return SPEAKERS.get(role) ?? SPEAKERS.get(foldName(role.normalize('NFKC')).replace(/[.:]$/, ''));
}

/** What a tool's span recorded as its output. LangChain's is a whole message, in one of three forms, with its own status. */
export function readToolOutput(output: unknown, failed: boolean): ResultItem {
  const returned = decodedTwice(output);
  const fields = asFields(returned);
  const message = [fields, fields.data, fields.kwargs].map(asFields).find(({ tool_call_id }) => tool_call_id);
  return result(
    message?.tool_call_id,
    undefined,
    message ? message.content : returned,
    failed || message?.status === 'error',
  )[0];
}
