import type { HttpRequest } from '../net/http.ts';
import type { Deadline } from '../util/async.ts';
import { mergeDeeply } from '../util/json.ts';
import type { ModelConfig } from './config.ts';
import { requestJson, type Server } from './server.ts';

type Fields = Record<string, unknown>;

/** What a provider's attempts are made with. */
export interface Connection {
  config: ModelConfig;
  server: Server;
  warn(message: string): void;
}

/** Posts a body with the model's `extra_body` merged in. */
export function postJson(
  { extra_body }: ModelConfig,
  { url, headers }: Pick<HttpRequest, 'url' | 'headers'>,
  body: Fields,
  deadline: Deadline,
): Promise<Fields> {
  const whole = extra_body ? mergeDeeply(body, extra_body) : body;
  return requestJson({ url, headers, method: 'POST', body: JSON.stringify(whole) }, deadline);
}
