import { foldName } from '../../../config/place.ts';
import { decoded } from '../../../util/exact-json.ts';
import { isObject } from '../../../util/json.ts';
import { asText, type Fields } from '../../../wire/fields.ts';
import { type Item, type ModelExchange, omitted, said, speakerOf } from '../../../wire/items.ts';
import { readMessage } from '../../../wire/message.ts';
import type { Columns } from '../columns.ts';

/** The user's and the agent's columns, where they are named only after who speaks. */
export const SPEAKER_COLUMNS = [
  ['user', 'human', 'customer'],
  ['assistant', 'bot', 'ai'],
];

const isScalar = (value: unknown): boolean => typeof value !== 'object' && value !== undefined;
const isCell = (value: unknown): boolean => value === null || isScalar(value);

/** A row with a sender and a text, under any of their usual names or the user's. */
export function readPlainMessage(row: Fields, columns: Columns): Item[] | undefined {
  // Of `sender` and `sender_type`, one may hold a person's name.
  const sender = columns.get(row, 'role', (value) => columns.roleOf(value)) ?? columns.get(row, 'role', isScalar);
  if (sender === undefined || (!columns.nameOf('role') && readPlainExchange(row, columns))) return undefined;
  const content = columns.get(row, 'content');
  const [name, args, id] = [
    columns.get(row, 'tool_name'),
    columns.get(row, 'tool_arguments'),
    columns.get(row, 'tool_call_id'),
  ];
  const calls = asText(name) ? [{ id, name, arguments: args }] : undefined;
  const listed = decoded(columns.get(row, 'tool_calls'));
  if (content === undefined && !calls && !listed) return undefined;
  const role = columns.roleOf(sender) ?? columns.roleOfOthers ?? String(sender);
  if (role === 'skip') return [];
  if (content === '' && !speakerOf(role)) return [omitted('empty message')];
  const message = { role, content, name, tool_call_id: id || undefined, tool_calls: listed || calls };
  // A tool's row that has the arguments too stands for the call as well.
  const made = role === 'tool' && args && calls ? readMessage({ role: 'assistant', tool_calls: calls }) : undefined;
  return [...(made ?? []), ...(readMessage(message) ?? [])];
}

/** A row with the user's message and the agent's answer. */
export function readPlainExchange(row: Fields, columns: Columns): ModelExchange | undefined {
  const named = [columns.get(row, 'user', isCell), columns.get(row, 'agent', isCell)];
  const [asked, answered] = named.includes(undefined) ? findBySpeaker(row, columns) : named;
  if (asked === undefined || answered === undefined) return undefined;
  const calls = decoded(columns.get(row, 'tool_calls'));
  const made =
    Array.isArray(calls) && calls.some(isObject) ? readMessage({ role: 'assistant', tool_calls: calls }) : [];
  return { input: said('user', asked), output: [...(made ?? []), ...said('agent', answered)] };
}

/** Beside a text, columns such as `user` and `bot` hold names and not messages. */
function findBySpeaker(row: Fields, columns: Columns): unknown[] {
  if (columns.get(row, 'content') !== undefined) return [];
  const cells = Object.entries(row).filter(([, value]) => isCell(value));
  return SPEAKER_COLUMNS.map((names) => cells.find(([key]) => names.includes(foldName(key)))?.[1]);
}
