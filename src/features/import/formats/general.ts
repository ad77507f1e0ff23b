import { decoded } from '../../../util/exact-json.ts';
import { isObject } from '../../../util/json.ts';
import { readExchange } from '../../../wire/exchange.ts';
import { asFields, asList, asText, decodedTwice, type Fields, quoted } from '../../../wire/fields.ts';
import { type Item, type ModelExchange, omitted, speakerOf, unknownShape } from '../../../wire/items.ts';
import { readMessage } from '../../../wire/message.ts';
import { Columns } from '../columns.ts';
import { readAdkEvent } from './adk.ts';
import { readPlainExchange, readPlainMessage } from './plain.ts';
import { readPydanticMessage } from './pydantic-ai.ts';
import { readRasaEvent } from './rasa.ts';

// The readers for entries that name no format: a message, a list of messages, or a request beside its response.

const CONTENT_KEYS = ['content', 'parts', 'tool_calls', 'function_call'];
const SESSION_KEYS = ['conversation', 'session', 'thread', 'chat'].flatMap((name) => [`${name}_id`, `${name}Id`]);
const PARENT_KEYS = ['root_span_id', 'span_parents', 'parent_span_id', 'parentSpanId', 'parent_id', 'parentId'];
const MESSAGE_ID = /^(?:(?:message|msg)_?)?(?:id|uuid)$/i;

function isChatMessage(value: unknown): boolean {
  return isObject(value) && speakerOf(value.role) !== undefined && CONTENT_KEYS.some((key) => key in value);
}

/** A message or an event of any framework, or else a plain row. */
export function readOneMessage(entry: Fields, columns: Columns): Item[] | undefined {
  const mapped = columns.isMapped && isPlainByMapping(entry, columns) && readPlainMessage(entry, columns);
  if (mapped) return mapped;
  if (isChatMessage(entry)) return readMessage(entry);
  const own = readPydanticMessage(entry) ?? readAdkEvent(entry) ?? readRasaEvent(entry);
  if (own) return own;
  // A provider's message may keep its text under a plain name, and has fields that a plain row has not.
  const isProviders = typeof entry.role !== 'string' || (speakerOf(entry.role) && (entry.text ?? entry.message));
  return (isProviders ? readMessage(entry) : undefined) ?? readPlainMessage(entry, columns) ?? readTextless(entry);
}

/** A message with a role, and no text under any known name. Its other fields may hold one. */
function readTextless(entry: Fields): Item[] | undefined {
  const items = readMessage(entry);
  if (!items?.every(({ kind }) => kind === 'omitted')) return items;
  const hasMore = Object.keys(entry).some((key) => !Columns.knows(key) && !MESSAGE_ID.test(key));
  return [hasMore ? unknownShape('message') : omitted(`empty message with the role ${quoted(entry.role)}`)];
}

/** A mapping of senders alone leaves a provider's messages as they are, unless it renames their role. */
function isPlainByMapping(entry: Fields, columns: Columns): boolean {
  const isRenamed = (columns.nameOf('role') ?? columns.nameOf('content')) !== undefined;
  return isRenamed || (columns.roleOf(entry.role) ?? columns.roleOfOthers) !== speakerOf(entry.role);
}

/** Undefined when nothing in the list is a message or an exchange. */
export function readList(list: readonly unknown[], columns: Columns): Item[] | undefined {
  const read = list.map((each) => {
    if (!isObject(each)) return undefined;
    const message = readOneMessage(each, columns);
    const exchange = message ? undefined : readPlainExchange(each, columns);
    return exchange ? [...exchange.input, ...exchange.output] : message;
  });
  return read.some(Boolean) ? read.flatMap((items) => items ?? unknownShape('message')) : undefined;
}

/** A whole conversation, a request body, a request beside its response, or a row with a question and its answer. */
export function readRequest(entry: Fields, columns: Columns): ModelExchange | undefined {
  if (columns.nameOf('user') ?? columns.nameOf('agent')) {
    const mapped = readPlainExchange(entry, columns);
    if (mapped) return mapped;
  }
  const output = entry.response ?? entry.output ?? entry.outputs ?? entry.completion ?? (entry.choices && entry);
  // Beside a finished conversation, a field such as `answer` is a label and not a further message.
  const isFinished = speakerOf(asFields(asList(entry.messages).at(-1)).role) === 'agent';
  const answer = output ?? (isFinished ? undefined : columns.get(entry, 'agent', asText));
  const list = decoded(columns.get(entry, 'messages', (value) => Array.isArray(decoded(value))));
  if (Array.isArray(list) && (columns.isMapped || list !== entry.messages || !list.every(isChatMessage))) {
    const items = readList(list, columns);
    // What stands beside the list, such as a system prompt and the answer, is read as for any request.
    const beside = items && readExchange({ ...entry, messages: [] }, answer);
    // A history leaves out the question that it led to.
    const question = (list === entry.history && readPlainExchange(entry, columns)?.input) || [];
    if (beside) return { input: [...beside.input, ...items, ...question], output: beside.output };
  }
  if (isBareText(entry, answer)) return readPlainExchange(entry, columns);
  const request = requestIn(entry);
  return (
    readExchange(entry, answer) ??
    (typeof request === 'object' ? readExchange(request, answer) : undefined) ??
    readPlainExchange(entry, columns)
  );
}

function requestIn(entry: Fields): unknown {
  return decodedTwice(entry.request ?? entry.body ?? entry.inputs ?? entry.input);
}

/** Any record may have a text named `input` or `prompt`. It is a request only beside a model or an answer. */
function isBareText(entry: Fields, answer: unknown): boolean {
  if (entry.messages !== undefined || typeof decodedTwice(entry.input ?? entry.prompt) !== 'string') return false;
  return (answer ?? entry.model) === undefined || entry.instruction !== undefined;
}

/** The steps of a trace repeat each other's messages, so they cannot be read as requests that stand alone. */
export function isUnknownSpan(entry: Fields): boolean {
  return ('input' in entry || 'inputs' in entry) && PARENT_KEYS.some((key) => key in entry);
}

/** The id that ties entries to one conversation. */
export function findSession(entry: Fields, columns: Columns): string | undefined {
  if (columns.nameOf('conversation_id') !== undefined) return asText(columns.get(entry, 'conversation_id'));
  for (const fields of [entry, asFields(entry.metadata)]) {
    const key = SESSION_KEYS.find((name) => asText(fields[name]));
    if (key) return asText(fields[key]);
  }
  if (entry.messages) return undefined;
  if (readRasaEvent(entry)) return asText(entry.sender_id);
  // The Responses API may keep the history in a conversation of its own.
  const { conversation } = asFields(entry.request ?? entry.body ?? entry);
  return asText(
    columns.get(entry, 'conversation_id', isId) ?? asFields(conversation).id ?? (isId(conversation) && conversation),
  );
}

function isId(value: unknown): boolean {
  return asText(decoded(value)) !== undefined;
}

/** A plain row with no conversation id may have it in a column of another name, so it cannot be joined with the rest. */
export function mayHideSession(row: Fields, columns: Columns): boolean {
  if (columns.nameOf('conversation_id') !== undefined) return columns.nameOf('conversation_id') !== '';
  if (readMessage(row) ?? readPydanticMessage(row) ?? readAdkEvent(row)) return false;
  const mapped = [columns.nameOf('role'), columns.nameOf('content')].map((name) => name?.split('.')[0]);
  return Object.keys(row).some((key) => !Columns.knows(key) && !MESSAGE_ID.test(key) && !mapped.includes(key));
}

/** The ids by which the Responses API continues a conversation that it has stored. */
export function readResponseIds(entry: Fields): { responseId?: string; previousId?: string } {
  const response = asFields(decodedTwice(entry.response ?? entry.output));
  const previous = [asFields(requestIn(entry)), response, entry].map((each) => asText(each.previous_response_id));
  return { responseId: asText(response.id ?? entry.response_id ?? entry.id), previousId: previous.find(Boolean) };
}
