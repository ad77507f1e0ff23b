import type { ModelConfig } from './config.ts';
import { hostedAttempt } from './hosted.ts';
import { createJsonClient } from './json-client.ts';
import type { Model } from './model.ts';
import { openAiAttempt } from './openai.ts';
import { withRetries } from './retry.ts';
import { resolveServer } from './server.ts';

export interface ModelOptions {
  /** Told once of each setting that the provider dropped or changed. */
  onWarning?(message: string): void;
}

/** A model with retries and pacing. Until its first call it reads no key and loads no package, so replays need neither. */
export function createModel(config: ModelConfig, options: ModelOptions = {}): Model {
  let connected: Promise<Model> | undefined;
  return async (request, signal) => {
    connected ??= connect(config, options);
    return (await connected)(request, signal);
  };
}

async function connect(config: ModelConfig, { onWarning }: ModelOptions): Promise<Model> {
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (!warned.has(message)) onWarning?.(message);
    warned.add(message);
  };
  const server = resolveServer(config);
  const connection = { config, server, client: createJsonClient(config, warn), warn };
  const isHosted = config.provider === 'anthropic' || config.provider === 'google';
  return withRetries(isHosted ? await hostedAttempt(connection) : openAiAttempt(connection), config, server);
}
