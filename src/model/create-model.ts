import type { ModelConfig } from './config.ts';
import { endpointAt } from './endpoint.ts';
import { hostedAttempt } from './hosted.ts';
import { createJsonClient } from './json-client.ts';
import type { Model } from './model.ts';
import { openAiAttempt } from './openai.ts';
import { withRetries } from './retry.ts';
import { serverOf } from './server.ts';
import { type ModelOptions, warnOnce } from './warnings.ts';

/** A model with retries and pacing. Until its first call it reads no key and loads no package, so replays need neither. */
export function createModel(config: ModelConfig, options: ModelOptions = {}): Model {
  let connected: Promise<Model> | undefined;
  return async (request, signal) => {
    connected ??= connect(config, warnOnce(options));
    return (await connected)(request, signal);
  };
}

async function connect(config: ModelConfig, warn: (message: string) => void): Promise<Model> {
  const server = serverOf(config);
  const client = createJsonClient(config, warn);
  const attempt =
    config.provider === 'anthropic' || config.provider === 'google'
      ? await hostedAttempt(config, server, client, warn)
      : openAiAttempt(config, server, client);
  return withRetries(attempt, endpointAt(server.urlOf('').origin), config, server);
}
