import * as v from 'valibot';
import { optional, text } from '../../config/fields.ts';
import { headerProblem } from '../../model/config.ts';
import type { Problem } from '../../util/errors.ts';
import { suggest } from '../../util/suggest.ts';
import { PROTOCOL_NAMES } from '../../wire/formats.ts';
import { namesIn } from '../placeholders.ts';

export const mcpEntry = optional(v.boolean(), "Send mcp_url, where the agent can call the project's tools.");

export const requestEntries = {
  method: optional(v.picklist(['POST', 'PUT', 'PATCH', 'GET']), 'The default is POST.'),
  headers: optional(v.record(v.string(), v.string()), 'Extra headers. Values may hold placeholders.'),
  body: optional(v.unknown(), 'The request, with placeholders such as "{message}". Sent as JSON unless it is text.'),
};

const openSchema = v.strictObject({
  url: v.pipe(text, v.description("An address, or a path on the agent's server.")),
  ...requestEntries,
  greeting: optional(text, "Where the agent's greeting is in the response, if it speaks first."),
});

export const httpSettingsSchema = v.strictObject({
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
  text_only: optional(v.boolean(), "Leave out an answer's buttons, cards and attachments, and score its text."),
  ends_on_close: optional(v.boolean(), "A stream needs no ending of its own: the connection's clean close ends it."),
  separator: optional(v.string(), 'What goes between streamed events. The default is nothing.'),
  conversation_id: optional(text, 'Where the id is, if the server issues it: a path, or header:NAME.'),
  tool_calls: optional(
    v.union([v.boolean(), text]),
    'The agent reports its tool calls: true for the usual places, or else where they are.',
  ),
  end: optional(text, 'A path that holds true when the agent ends the conversation. The default is end.'),
  mcp: mcpEntry,
});

export type HttpConfig = v.InferOutput<typeof httpSettingsSchema>;
export type ReplyConfig = Pick<
  HttpConfig,
  | 'format'
  | 'reply'
  | 'reply_event'
  | 'reply_pieces'
  | 'separator'
  | 'text_only'
  | 'ends_on_close'
  | 'tool_calls'
  | 'end'
>;

export interface RequestConfig extends Pick<HttpConfig, 'url' | 'headers' | 'body'> {
  method?: string;
  /** The body is a protocol's, and is looked up whole, as `request`. */
  isBuilt?: boolean;
}

/** Settings that may be given as their `url` alone. */
export function urlOr<Schema extends v.GenericSchema<unknown, { url: string }>>(settings: Schema) {
  return v.pipe(
    v.union([text, settings]),
    v.transform((given) => (typeof given === 'string' ? { url: given } : given) as v.InferOutput<Schema>),
  );
}

/** The placeholders of the usual body. */
const USUAL_FIELDS = ['message', 'messages', 'conversation_id', 'context', 'options', 'now'];

/** The request of a turn, with the usual body where none is written. */
export function buildTurnRequest({ url, method, headers, body, format, model, mcp }: HttpConfig): RequestConfig {
  if (body !== undefined || method === 'GET') return { url, method, headers, body };
  if (format) return { url, method, headers, isBuilt: true };
  if (model !== undefined || /\/chat\/completions\/?(?:\?|$)/.test(url)) {
    return { url, method, headers, body: { model, messages: '{messages}' } };
  }
  const names = mcp ? [...USUAL_FIELDS, 'mcp_url'] : USUAL_FIELDS;
  return { url, method, headers, body: Object.fromEntries(names.map((name) => [name, `{${name}}`])) };
}

/** AG-UI's request has a place for all that the usual body holds. */
export function sendsAllFields(config: HttpConfig): boolean {
  return config.format === 'ag_ui' && buildTurnRequest(config).isBuilt === true;
}

/** All that the agent is sent. */
export function listPlaceholders(config: HttpConfig): string[] {
  return namesIn([buildTurnRequest(config), config.open]);
}

const PLACEHOLDERS = [...USUAL_FIELDS, 'mcp_url', 'open'];

/** What is wrong with the settings, as far as can be told without a request. `open.url` must be a whole address. */
export function httpProblems(config: HttpConfig): Problem[] {
  const turn = buildTurnRequest(config);
  const sent = listPlaceholders(config);
  const sendsMcp = sent.includes('mcp_url');
  const messages = {
    'http.body':
      !turn.isBuilt &&
      !namesIn(turn).some((name) => name === 'message' || name === 'messages') &&
      "The user's words would never be sent. Put {message} or {messages} in the request.",
    'http.model': config.model && config.body !== undefined && 'With a body of your own, put the model in the body.',
    'http.open':
      !config.open && sent.some((name) => /^open\b/.test(name)) && 'The request uses {open}, so it needs this.',
    'http.mcp':
      config.mcp &&
      !sendsMcp &&
      !sendsAllFields(config) &&
      'Put {mcp_url} in the body or in a header, where the agent reads it.',
  };
  return [
    ...requestProblems(turn, 'http'),
    ...(config.open ? requestProblems(config.open, 'http.open') : []),
    ...Object.entries(messages).flatMap(([field, message]) => (message ? [{ field, message }] : [])),
  ];
}

export function requestProblems(request: RequestConfig, at: string, known = PLACEHOLDERS): Problem[] {
  const messages = { url: addressProblem(request.url), headers: headerProblem(request) };
  const unknown = (['url', 'headers', 'body'] as const).flatMap((key) =>
    namesIn(request[key])
      .filter((name) => !known.includes(name.replace(/^(context|options|open)\..+/, '$1')))
      .map((name) => [key, `{${name}} is not a placeholder. ${suggest(name, known)}`]),
  );
  return [...Object.entries(messages), ...unknown].flatMap(([key, message]) =>
    message ? [{ field: `${at}.${key}`, message }] : [],
  );
}

export function addressProblem(url: string): string | undefined {
  const [origin] = /^https?:\/\/[^/?#]+/i.exec(url) ?? [];
  if (origin && namesIn(origin).length > 0) return 'A placeholder may stand in the path or the query, not in the host.';
  return origin && URL.canParse(url) ? undefined : 'Must be an address such as http://localhost:8000/chat.';
}

export function namesText({ reply, reply_event }: ReplyConfig): boolean {
  return reply !== undefined || reply_event !== undefined;
}
