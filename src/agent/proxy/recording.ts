import { isDeepStrictEqual } from 'node:util';
import type { StreamEvent } from '../../net/server-events.ts';
import { digestText } from '../../util/digest.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { isSystem } from '../../wire/items.ts';
import type { AgentModelCall } from '../adapter.ts';
import { toText } from '../placeholders.ts';
import type { ProxiedReply } from './reply.ts';
import { LABEL_FIELDS, type ProxiedRequest } from './request.ts';

/** Stands for the conversation's id, which is new on every run. */
const ANY_CONVERSATION = '{{conversation_id}}';
const PIECE_FIELD = /^(?:content|text|delta|arguments|partial_json|thinking|refusal|reasoning(?:_content)?)$/;
const VARYING_FIELD = /^(?:sequence_number|obfuscation|created)$/;

/** What identifies a request on a cassette. Its headers, and so its key, are no part of it. */
export function describeCall(
  { path, body, bytes, input }: ProxiedRequest,
  conversationId: string,
): Omit<AgentModelCall<never>, 'describe'> {
  const fields = Object.entries(body ?? { bytes: digestText(bytes.toString('base64')) });
  const asked = swap(
    Object.fromEntries(fields.filter(([name]) => !LABEL_FIELDS.includes(name))),
    conversationId,
    ANY_CONVERSATION,
  );
  const { model, tools } = asked;
  const prompt = input.filter(isSystem);
  const last = input.findLast((item) => 'text' in item || 'value' in item) ?? { text: path };
  return {
    model: typeof model === 'string' ? model : undefined,
    setup: swap<unknown>(
      { route: path.replace(/\?.*/, ''), model, tools, prompt },
      conversationId,
      ANY_CONVERSATION,
    ) as JsonObject,
    request: asked as JsonObject,
    label: toText(Object(last).text ?? Object(last).value).replaceAll(conversationId, ANY_CONVERSATION),
  };
}

export function toStored(reply: ProxiedReply, conversationId: string): ProxiedReply {
  return swap({ ...reply, events: reply.events && joinPieces(reply.events) }, conversationId, ANY_CONVERSATION);
}

export function fromStored(reply: ProxiedReply, conversationId: string): ProxiedReply {
  return swap(reply, ANY_CONVERSATION, conversationId);
}

function swap<T>(value: T, text: string, replacement: string): T {
  return JSON.parse(JSON.stringify(value).replaceAll(text, replacement));
}

/** A private value can be masked only where it stands whole, and a cassette should not hold an event for each token. */
function joinPieces(events: readonly StreamEvent[]): StreamEvent[] {
  const joined: StreamEvent[] = [];
  for (const event of events) {
    const last = joined.at(-1);
    const data = last?.kind === event.kind && /delta$|^message$/.test(event.kind) && join(last.data, event.data);
    if (last && data && data !== DIFFERENT) joined[joined.length - 1] = { ...last, data };
    else joined.push(event);
  }
  return joined;
}

const DIFFERENT = Symbol('different');

/** Two events as one, if the later differs only in its pieces of text. It may leave out what the earlier has said. */
function join(earlier: unknown, later: unknown, field = ''): unknown {
  if (typeof earlier === 'string' && typeof later === 'string' && PIECE_FIELD.test(field)) return earlier + later;
  if (VARYING_FIELD.test(field) || later === undefined || later === null) return earlier;
  if (earlier === null && PIECE_FIELD.test(field)) return later;
  const areLists = Array.isArray(earlier) && Array.isArray(later) && earlier.length === later.length;
  if (!areLists && !(isObject(earlier) && isObject(later)))
    return isDeepStrictEqual(earlier, later) ? earlier : DIFFERENT;
  const keys = Object.keys({ ...Object(earlier), ...Object(later) });
  const parts = keys.map((key) => join(Object(earlier)[key], Object(later)[key], key));
  if (parts.includes(DIFFERENT)) return DIFFERENT;
  return areLists ? parts : Object.fromEntries(keys.map((key, index) => [key, parts[index]]));
}
