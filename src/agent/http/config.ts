import * as v from 'valibot';
import { optional, text } from '../../config/fields.ts';
import type { Protocol } from '../../wire/format.ts';
import { PROTOCOL_NAMES, PROTOCOLS } from '../../wire/formats.ts';
import { namesIn } from './template.ts';

const requestEntries = {
  method: optional(v.picklist(['POST', 'PUT', 'PATCH', 'GET']), 'The default is POST.'),
  headers: optional(v.record(v.string(), v.string()), 'Extra headers. Values may hold placeholders.'),
  body: optional(v.unknown(), 'The request, with placeholders such as "{message}". Sent as JSON unless it is text.'),
};

const openSchema = v.strictObject({
  url: v.pipe(text, v.description("An address, or a path on the agent's server.")),
  ...requestEntries,
  greeting: optional(text, "Where the agent's greeting is in the response, if it speaks first."),
});

const settingsSchema = v.strictObject({
  url: v.pipe(text, v.description('Where each turn is sent. It may hold placeholders such as {conversation_id}.')),
  ...requestEntries,
  format: optional(v.picklist(PROTOCOL_NAMES), 'The protocol of the response and, without a body, of the request.'),
  model: optional(text, "The model to ask for. Without a format, the request is OpenAI's."),
  open: optional(openSchema, 'A request that starts each conversation. Its response is {open.NAME} in later ones.'),
  reply: optional(
    text,
    'Where the answer is in the response or in each streamed event, such as data.messages[*].text.',
  ),
  reply_event: optional(text, 'The name or type of the streamed events that hold the answer.'),
  reply_pieces: optional(
    v.picklist(['join', 'last']),
    'Whether each streamed event adds to the answer (join), or the last one holds all of it (last).',
  ),
  text_only: optional(
    v.boolean(),
    'Score the text of an answer that also has buttons or cards. The default is true only with reply or reply_event.',
  ),
  separator: optional(v.string(), 'What goes between streamed events. The default is nothing.'),
  conversation_id: optional(text, 'Where the id is, if the server issues it: a path, or header:NAME.'),
  tool_calls: optional(
    v.union([v.boolean(), text]),
    'The agent reports its tool calls: true for the usual places, or else where they are.',
  ),
  end: optional(text, 'A path that holds true when the agent ends the conversation. The default is end.'),
  mcp: optional(v.boolean(), "Send mcp_url, where the agent can call the project's tools."),
});

export type HttpConfig = v.InferOutput<typeof settingsSchema>;
export type ReplyConfig = Pick<
  HttpConfig,
  'format' | 'reply' | 'reply_event' | 'reply_pieces' | 'separator' | 'text_only' | 'tool_calls' | 'end'
>;

export interface RequestConfig extends Pick<HttpConfig, 'url' | 'method' | 'headers' | 'body'> {
  /** Turns the filled body into a protocol's request. */
  toRequest?: Protocol['request'];
}

export const httpSchema = v.pipe(
  v.union([text, settingsSchema]),
  v.transform((given): HttpConfig => (typeof given === 'string' ? { url: given } : given)),
);

/** The request of a turn, with the usual body where none is written. */
export function turnRequestOf({ url, method, headers, body, format, model, mcp }: HttpConfig): RequestConfig {
  if (body !== undefined || method === 'GET') return { url, method, headers, body };
  if (format) {
    const turn = { model, messages: '{messages}', conversationId: '{conversation_id}' };
    return { url, method, headers, body: turn, toRequest: PROTOCOLS[format].request };
  }
  if (model !== undefined || /\/chat\/completions\/?(?:\?|$)/.test(url)) {
    return { url, method, headers, body: { model, messages: '{messages}' } };
  }
  const names = ['message', 'messages', 'conversation_id', 'context', 'options', 'now', ...(mcp ? ['mcp_url'] : [])];
  return { url, method, headers, body: Object.fromEntries(names.map((name) => [name, `{${name}}`])) };
}

/** All that the agent is sent. */
export function placeholdersOf(config: HttpConfig): string[] {
  return namesIn([turnRequestOf(config), config.open]);
}
