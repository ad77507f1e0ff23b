import type { IncomingHttpHeaders } from 'node:http';
import { jsonIn } from '../../util/exact-json.ts';
import { isObject } from '../../util/json.ts';
import { readExchange } from '../../wire/exchange.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';
import { type Item, toolNameIn } from '../../wire/items.ts';
import { OUTPUT_TOOL } from '../observed-calls.ts';

const API_BY_PATH = { '/chat/completions': 'openai', '/responses': 'responses', '/messages': 'anthropic' } as const;
/** Where a request may name its user or session. They do not change the reply. */
export const LABEL_FIELDS = ['user', 'metadata', 'safety_identifier', 'prompt_cache_key'];
const ID = /[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}/gi;

/** What the agent asks of its model's API. */
export interface ProxiedRequest {
  method: string;
  /** From the API's base address on, with the query. */
  path: string;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  /** Undefined when it is not a JSON object. */
  body?: Fields;
  /** Undefined for what is not a chat, such as embeddings. */
  api?: (typeof API_BY_PATH)[keyof typeof API_BY_PATH];
  input: Item[];
  /** The names of the tools that it offers, as one text. Empty if the reply can hold no call. */
  tools: string;
  /** Whatever may be a conversation's or a trace's id, without hyphens. */
  ids: string[];
}

export function readRequest(given: Pick<ProxiedRequest, 'method' | 'path' | 'headers' | 'bytes'>): ProxiedRequest {
  const { method, path, headers, bytes } = given;
  const parsed =
    /json/i.test(headers['content-type'] ?? 'json') || bytes[0] === 0x7b ? jsonIn(bytes.toString()) : undefined;
  const body = isObject(parsed) ? parsed : undefined;
  const route = path.replace(/\/?(?:\?.*)?$/, '');
  const api = Object.entries(API_BY_PATH).find(([ending]) => method === 'POST' && route.endsWith(ending))?.[1];
  const labels = JSON.stringify([headers, LABEL_FIELDS.map((field) => body?.[field])]);
  const ids = (labels.match(ID) ?? []).map((id) => id.replaceAll('-', '').toLowerCase());
  const offered = asList(body?.tools ?? body?.functions).map((tool) => String(toolNameIn(tool) ?? asFields(tool).type));
  const tools = offered.filter((name) => !OUTPUT_TOOL.test(name)).join();
  return { ...given, body, api, input: readExchange(body, null)?.input ?? [], tools, ids };
}
