import type { HttpRequest } from '../net/http.ts';
import type { Deadline } from '../util/async.ts';
import { isObject } from '../util/json.ts';
import type { ModelConfig } from './config.ts';
import { CallFailure } from './failure.ts';
import { resolveThinking } from './sampling.ts';
import type { Server } from './server.ts';
import { requestJson } from './server.ts';

type Fields = Record<string, unknown>;

/** What a provider's attempts are made with. */
export interface Connection {
  config: ModelConfig;
  server: Server;
  client: JsonClient;
  warn(message: string): void;
}

interface JsonClient {
  post(target: Pick<HttpRequest, 'url' | 'headers'>, body: Fields, deadline: Deadline): Promise<Fields>;
  /** Whether the model is expected to think. */
  thinks: boolean;
}

const REFUSED_SWITCH: Record<string, RegExp> = {
  reasoning_effort: /reasoning|thinking/i,
  chat_template_kwargs: /chat_template_kwargs/,
  generationConfig: /thinking/i,
};

/** Posts bodies with `extra_body` and the switches that turn thinking off, less any switch that the server refuses. */
export function createJsonClient(config: ModelConfig, warn: (message: string) => void): JsonClient {
  const thinking = resolveThinking(config);
  let switches: Fields = thinking.switches;
  const client: JsonClient = {
    thinks: thinking.persists,
    async post({ url, headers }, body, deadline) {
      const sent = switches;
      const whole = [sent, config.extra_body].reduce<Fields>(merge, body);
      try {
        return await requestJson({ url, headers, method: 'POST', body: JSON.stringify(whole) }, deadline);
      } catch (error) {
        if (!(error instanceof CallFailure) || error.kind !== 'rejected') throw error;
        const refused = Object.keys(sent).filter((field) => REFUSED_SWITCH[field]?.test(error.message));
        if (refused.length === 0) throw error;
        switches = Object.fromEntries(Object.entries(switches).filter(([field]) => !refused.includes(field)));
        if (Object.keys(switches).length === 0) {
          client.thinks = true;
          warn(`${config.model} may think before it answers: its server refused the request to turn thinking off.`);
        }
        throw new CallFailure('server_error', `${error.message} Set "thinking: true" to leave the switch out.`);
      }
    },
  };
  return client;
}

function merge(base: Fields, extra: Fields = {}): Fields {
  if (Object.keys(extra).length === 0) return base;
  const merged = { ...base };
  for (const [field, value] of Object.entries(extra)) {
    const present = merged[field];
    merged[field] = isObject(present) && isObject(value) ? merge(present, value) : value;
  }
  return merged;
}
