import type { ModelConfig } from './config.ts';
import type { Connection } from './json-client.ts';
import type { Model } from './model.ts';
import { negotiate, type Provider } from './negotiate.ts';
import { compatibleProvider } from './openai-compatible.ts';
import { withRetries } from './retry.ts';
import { resolveServer } from './server.ts';

export interface ModelOptions {
  /** The project's folder, from which a model's `module` is found. */
  root?: string;
  /** Told once of each setting that the provider dropped or changed. */
  onWarning?(message: string): void;
}

/** A model with retries and pacing. Until its first call it reads no key and loads no package, so replays need neither. */
export function createModel(config: ModelConfig, options: ModelOptions = {}): Model {
  let connecting: Promise<Model> | undefined;
  let model: Model = async (request, signal) => {
    connecting ??= connect(config, options);
    model = await connecting;
    return model(request, signal);
  };
  return (request, signal) => model(request, signal);
}

async function connect(config: ModelConfig, { onWarning, root = process.cwd() }: ModelOptions): Promise<Model> {
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (!warned.has(message)) onWarning?.(message);
    warned.add(message);
  };
  const server = resolveServer(config);
  return withRetries(negotiate(await loadProvider({ config, server, warn }, root), config), config, server);
}

async function loadProvider(connection: Connection, root: string): Promise<Provider> {
  const { provider } = connection.config;
  if (provider === 'openai_compatible') return compatibleProvider(connection);
  if (provider === 'ai_sdk') return (await import('./own-model.ts')).ownProvider(connection, root);
  return (await import('./hosted.ts')).hostedProvider(connection);
}
