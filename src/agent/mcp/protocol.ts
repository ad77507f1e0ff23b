import { isObject } from '../../util/json.ts';
import { asFields } from '../../wire/fields.ts';
import type { AdapterHost, SessionStart } from '../adapter.ts';
import { callForModel } from '../session.ts';

/** The newest first. They agree on all that a server of tools needs. */
const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26'];
/** This one has no handshake, and its results say what they are and how long they may be kept. */
const STATELESS_VERSION = '2026-07-28';
const NOT_CACHED = { ttlMs: 0, cacheScope: 'private' };

export const ERRORS = { parse: -32700, request: -32600, method: -32601, params: -32602 };

export interface ServedSession {
  start: SessionStart;
  host: AdapterHost;
}

export function refusal(id: unknown, code: number, message: string): object {
  return { jsonrpc: '2.0', id, error: { code, message } };
}

/** Answers one JSON-RPC message of the Model Context Protocol. A notification gets no answer. */
export async function respond(message: unknown, { start, host }: ServedSession): Promise<object | undefined> {
  if (!isObject(message) || typeof message.method !== 'string') {
    return refusal(null, ERRORS.request, 'This is not a JSON-RPC request.');
  }
  const { id, method } = message;
  if (id === undefined) return undefined;
  const params = asFields(message.params);
  const { now } = start;
  const _meta = { 'sparring/now': now };
  const answer = (result: object): object => ({
    jsonrpc: '2.0',
    id,
    result: { ...result, resultType: 'complete', _meta },
  });
  const offer = { capabilities: { tools: {} }, instructions: `The current time is ${now}.` };
  switch (method) {
    case 'initialize':
      return answer({
        protocolVersion: VERSIONS.find((version) => version === params.protocolVersion) ?? VERSIONS[0],
        serverInfo: { name: 'sparring', version: '1' },
        ...offer,
      });
    case 'server/discover':
      return answer({ supportedVersions: [STATELESS_VERSION, ...VERSIONS], ...offer, ...NOT_CACHED });
    case 'ping':
      return { jsonrpc: '2.0', id, result: {} };
    case 'tools/list':
      return answer({
        ...NOT_CACHED,
        tools: start.tools.map(({ parameters, readOnly, ...tool }) => ({
          ...tool,
          inputSchema: parameters,
          annotations: { readOnlyHint: readOnly },
        })),
      });
    case 'tools/call': {
      const name = String(params.name);
      const { text, isError } = await callForModel(host, name, params.arguments ?? {});
      if (!Object.hasOwn(host.tools, name)) return refusal(id, ERRORS.params, text);
      return answer({ content: [{ type: 'text', text }], isError });
    }
    default:
      return refusal(id, ERRORS.method, `This server has only tools, and no ${method}.`);
  }
}
