import { pathToFileURL } from 'node:url';
import { HttpError, type HttpRequest, send } from '../net/http.ts';
import { requestSecrets } from '../redact/credential-fields.ts';
import type { Deadline } from '../util/async.ts';
import { jsonIn } from '../util/exact-json.ts';
import { Fault } from '../util/fault.ts';
import { isObject } from '../util/json.ts';
import { listKeyVariables, modelProblems, parseBaseUrl, readApiKey, type ServerConfig } from './config.ts';
import { CallFailure, readFailure } from './failure.ts';

/** A provider's API, with its credentials. */
export interface Server {
  /** For messages, such as "qwen2.5 at http://localhost:11434/v1". */
  label: string;
  secrets: string[];
  keyVariable?: string;
  /** Without the query, which may hold a key. */
  address: string;
  /** Models with the same one share their pacing. */
  origin: string;
  headers: Record<string, string>;
  urlOf(path: string): URL;
}

export function resolveServer(config: ServerConfig & { model?: string }): Server {
  const problems = modelProblems(config, process.env);
  const base = config.module ? pathToFileURL(config.module) : parseBaseUrl(config);
  if (!base || problems.length > 0) {
    const message = problems.map(({ field, message }) => `${field}: ${message}`).join(' ');
    throw new Fault('infrastructure_error', message, { halts: 'bad_input' });
  }
  // People often paste the whole address of the chat route.
  const address = config.module ?? base.origin + base.pathname.replace(/(?:\/chat\/completions|\/messages)?\/*$/, '');
  const key = readApiKey(config, process.env);
  const own = Object.entries(config.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value] as const);
  return {
    address,
    origin: config.module ?? base.origin,
    label: `${config.model ?? 'The server'} at ${address}`,
    keyVariable: listKeyVariables(config).find((variable) => process.env[variable]?.trim()),
    secrets: [...(key ? [key] : []), ...requestSecrets([...own, ...base.searchParams])],
    headers: {
      'content-type': 'application/json',
      'user-agent': 'sparring',
      ...(key && keyHeader(config, key)),
      ...Object.fromEntries(own),
    },
    urlOf: (path) => new URL(address + path + (path.includes('?') ? base.search.replace('?', '&') : base.search)),
  };
}

function keyHeader({ provider }: ServerConfig, key: string): Record<string, string> {
  if (provider === 'anthropic') return { 'x-api-key': key };
  return provider === 'google' ? { 'x-goog-api-key': key } : { authorization: `Bearer ${key}` };
}

/** The JSON of a successful response. Anything else is thrown as a `CallFailure`. */
export async function requestJson(request: HttpRequest, deadline: Deadline): Promise<Record<string, unknown>> {
  const response = await send(request, deadline).catch((error: unknown) => {
    throw error instanceof HttpError ? new CallFailure(error.kind, error.message) : error;
  });
  if (response.status >= 300) throw readFailure(response);
  const body: unknown = jsonIn(response.text.trim());
  if (body === undefined && /^\s*(?:\{|$)/.test(response.text)) throw new CallFailure('broken', 'incomplete JSON');
  if (!isObject(body)) throw new CallFailure('wrong_api', response.text);
  if (body.error || (Array.isArray(body.choices) && body.choices[0]?.error)) throw readFailure(response);
  return body;
}
