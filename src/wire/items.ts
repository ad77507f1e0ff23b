import { foldName } from '../config/place.ts';
import { decoded } from '../util/exact-json.ts';
import type { Json } from '../util/json.ts';
import { asFields, asText, type Fields } from './fields.ts';

/** Reads a part of a message's content, or gives undefined when the part is not of its format. */
export type PartReader = (part: Fields, speaker: TextItem['kind']) => Item[] | undefined;

export const REASONING: OmittedItem = { kind: 'omitted', reason: 'reasoning' };
export const IMAGE: OmittedItem = { kind: 'omitted', reason: 'image' };
export const AUDIO: OmittedItem = { kind: 'omitted', reason: 'audio' };
export const ATTACHMENT: OmittedItem = { kind: 'omitted', reason: 'attached file' };

export function omitted(reason: string): OmittedItem {
  return { kind: 'omitted', reason };
}

export function isSystem(item: Item): boolean {
  return item.kind === 'system';
}

/** Nothing for blank text, which is how most formats spell a message that only calls tools. */
export function said(kind: TextItem['kind'], value: unknown): Item[] {
  const text = asText(value);
  return text?.trim() ? [{ kind, text }] : [];
}

export function call(id: unknown, name: unknown, args: unknown): CallItem | OmittedItem {
  const tool = asText(name);
  if (tool === undefined) return omitted('tool call without a name');
  return { kind: 'call', id: asText(id), name: tool, args: decoded(args === '' ? null : args) ?? {} };
}

/** A result, followed by the images that were taken out of it. */
export function result(id: unknown, name: unknown, content: unknown, failed = false): [ResultItem, ...Item[]] {
  const label = { kind: 'result', id: asText(id), name: asText(name), failed } as const;
  if (!Array.isArray(content) || content.length === 0 || !content.every(isContentBlock)) {
    return [{ ...label, value: decoded(content) }];
  }
  const texts = content.map((block) => asFields(block).text).filter((text) => typeof text === 'string');
  return [{ ...label, value: decoded(texts.join('\n')) }, ...Array(content.length - texts.length).fill(IMAGE)];
}

/** Tells a provider's content blocks from a tool's own list of things that have a `type`. */
function isContentBlock(block: unknown): boolean {
  const { type, text, source, image_url, data } = asFields(block);
  if (type === 'text' || type === 'input_text') return typeof text === 'string';
  return /^(?:input_)?image|^media$/.test(asText(type) ?? '') && (source ?? image_url ?? data) !== undefined;
}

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
  /** Known from the tool's own span. A result among the messages replaces its value. */
  outcome?: LoggedOutcome;
}

export interface ResultItem extends LoggedOutcome {
  kind: 'result';
  id?: string;
  name?: string;
}

export interface TextItem {
  kind: 'system' | 'user' | 'agent';
  text: string;
}

/** Something that a record has no place for. It travels with the messages, so a repeated history counts it once. */
export interface OmittedItem {
  kind: 'omitted';
  reason: string;
}

/** Every format is read into a list of these. */
export type Item = TextItem | CallItem | ResultItem | OmittedItem;

/** What was sent to a model or an agent, and what came back. */
export interface ModelExchange {
  input: Item[];
  output: Item[];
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
