import type { ServerResponse } from 'node:http';
import type { StreamEvent } from '../../net/server-events.ts';
import { type ReportedModel, reportedModel } from '../../record/reported-models.ts';
import { noUsage, ofModel, type Usage } from '../../record/usage.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import { readStreamedResponse } from '../../wire/formats.ts';
import type { Item } from '../../wire/items.ts';
import { readWholeResponse } from '../../wire/message.ts';
import { readUsage } from '../../wire/usage.ts';
import type { ProxiedRequest } from './request.ts';

/** A good reply of the model's API, in the form that a cassette holds. It has no headers. */
export interface ProxiedReply {
  body?: unknown;
  events?: StreamEvent[];
  /** The stream ended with `[DONE]`. */
  done?: boolean;
}

export interface ReplyContent {
  id?: unknown;
  output: Item[];
  usage: Usage;
  reported?: ReportedModel;
}

export function readReply({ body, events }: ProxiedReply, { api, body: asked }: ProxiedRequest): ReplyContent {
  // The Responses API and Anthropic wrap what the whole reply says of itself, and give its tokens in parts.
  const heads = (events?.map(({ data }) => asFields(data)) ?? [asFields(body)]).map((data) =>
    events ? asFields(data.response ?? data.message ?? data) : data,
  );
  const tokens: Fields = {};
  for (const { usage } of heads)
    for (const [name, count] of Object.entries(asFields(usage))) tokens[name] = count || tokens[name];
  const { id, model, system_fingerprint } = heads.find((head) => head.model) ?? {};
  const output = api && (events ? readStreamedResponse(api, events) : readWholeResponse(api, body));
  // A request such as one for the list of models uses no tokens.
  const isFree = !api && Object.keys(tokens).length === 0;
  const usage = isFree ? noUsage() : ofModel(asked?.model, readUsage(tokens) ?? noUsage());
  return { id, output: output ?? [], usage, reported: reportedModel(model, system_fingerprint) };
}

export const USAGE_CHUNK = /^data:(?=.*"choices": ?\[\])(?=.*"usage": ?\{).*\n/gm;

/** A stream of chat completions gives its tokens only when asked, in a last chunk that this agent does not expect. */
export function hidesUsage({ api, body }: ProxiedRequest): boolean {
  return api === 'openai' && body?.stream === true && !asFields(body.stream_options).include_usage;
}

export function writeReply(
  { body, events, done }: ProxiedReply,
  request: ProxiedRequest,
  response: ServerResponse,
): void {
  if (!events) return void response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  const lines = events.map(({ name, data }) => `${name ? `event: ${name}\n` : ''}data: ${JSON.stringify(data)}\n\n`);
  const text = lines.join('') + (done ? 'data: [DONE]\n\n' : '');
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(hidesUsage(request) ? text.replace(USAGE_CHUNK, '') : text);
}

/** In a form that both providers' SDKs show. */
export function writeRefusal(response: ServerResponse, status: number, message: string): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'sparring_proxy', message } }));
}
