import type { HttpRequest } from '../../net/http.ts';
import { InputError } from '../../util/errors.ts';
import { jsonIn } from '../../util/exact-json.ts';
import { isObject } from '../../util/json.ts';
import { compileJson, fillText, type LookUp, namesIn, toText } from '../placeholders.ts';
import type { RequestConfig } from './config.ts';

export type AgentRequest = HttpRequest & { headers: Record<string, string> };

const FORM = 'application/x-www-form-urlencoded';
/** A turn is never sent again, so a connection must not be used as its server drops it. Some do after two seconds. */
const IDLE_MS = 1_000;
const USUAL_HEADERS = { accept: 'application/json, text/event-stream, */*;q=0.1', 'user-agent': 'sparring' };

/** Makes requests in which a value can never change the address, the headers or the body around it. */
export function compileRequest(config: RequestConfig, field: string): (lookUp: LookUp) => AgentRequest {
  const { url, method = 'POST' } = config;
  const fixedUrl = namesIn(url).length === 0 && new URL(url);
  const own = Object.entries(config.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value] as const);
  const body = compileBody(config, Object.fromEntries(own)['content-type'], `${field}.body`);
  return (lookUp) => {
    const headers: Record<string, string> = { ...USUAL_HEADERS, ...(body && { 'content-type': body.type }) };
    for (const [name, template] of own) {
      const value = fillText(template, lookUp, inHeader);
      if (value !== '') headers[name] = value;
    }
    return {
      url: fixedUrl || fillUrl(url, lookUp),
      method,
      headers,
      body: body?.fill(lookUp),
      idleMs: IDLE_MS,
      strictText: true,
    };
  };
}

function compileBody(
  { body, method, isBuilt }: RequestConfig,
  declared: string | undefined,
  field: string,
): { type: string; fill(lookUp: LookUp): string } | undefined {
  if (isBuilt) return { type: declared ?? 'application/json', fill: (lookUp) => JSON.stringify(lookUp('request')) };
  if (body === undefined && method === 'GET') return undefined;
  const isText = typeof body === 'string' && !/^\s*[{[]\s*(?:"|\{\s*")/.test(body);
  const type = declared ?? (isText ? 'text/plain; charset=utf-8' : 'application/json');
  if (isText && type.startsWith('text/plain')) return { type, fill: (lookUp) => fillText(body, lookUp) };
  if (isText && type.startsWith(FORM)) return { type, fill: (lookUp) => fillText(body, lookUp, inUrl) };

  const template = typeof body === 'string' && !isText ? jsonIn(body) : (body ?? {});
  if (template === undefined) {
    throw new InputError({ field, message: 'This is not valid JSON. Put every placeholder in quotes.' });
  }
  const fill = compileJson(template);
  if (/json/i.test(type)) return { type, fill: (lookUp) => JSON.stringify(fill(lookUp)) };
  if (type.startsWith(FORM) && isObject(template)) return { type, fill: (lookUp) => encodeForm(fill(lookUp)) };
  throw new InputError({ field, message: `This cannot be sent as ${type}. Use JSON, a form or plain text.` });
}

function encodeForm(fields: unknown): string {
  const present = Object.entries(Object(fields)).filter(([, value]) => value !== undefined);
  return new URLSearchParams(present.map(([name, value]): [string, string] => [name, toText(value)])).toString();
}

function fillUrl(template: string, lookUp: LookUp): URL {
  const url = fillText(template, lookUp, inUrl);
  // No encoding keeps these from being read as a step in the path.
  if (/^[^?]*\/\.\.?(?:[/?]|$)/.test(url)) throw new Error('"." and ".." cannot be sent as a part of a path.');
  return new URL(url);
}

function inUrl(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

function inHeader(text: string): string {
  return text.replace(/[^ -~]+/g, inUrl);
}
