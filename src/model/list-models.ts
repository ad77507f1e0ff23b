import { isObject } from '../util/json.ts';
import type { ServerConfig } from './config.ts';
import { explainFailure } from './explain.ts';
import { CallFailure } from './failure.ts';
import { requestJson, resolveServer } from './server.ts';

const TIMEOUT_MS = 10_000;
/** Each API's largest page, which holds its whole catalogue. */
const PATHS: Record<string, string> = {
  anthropic: '/models?limit=1000',
  google: '/models?pageSize=1000',
};
const NOT_FOR_CHAT = /embed|rerank|whisper|\btts\b|dall-e|moderation|transcribe/i;

/** The names of a server's chat models, in its own order. It asks once, and rejects with a `Fault`. */
export async function listModels(config: ServerConfig, signal?: AbortSignal): Promise<string[]> {
  const server = resolveServer({ ...config, model: undefined });
  const version = config.provider === 'anthropic' && { 'anthropic-version': '2023-06-01' };
  const url = server.urlOf(PATHS[config.provider] ?? '/models');
  const headers = { ...version, ...server.headers };
  try {
    const body = await requestJson({ method: 'GET', url, headers }, { timeoutMs: TIMEOUT_MS, signal });
    // Ollama gives `data: null` until a model has been pulled.
    const models = 'data' in body ? (body.data ?? []) : body.models;
    if (!Array.isArray(models)) throw new CallFailure('wrong_api', 'it sent no list of models');
    return models
      .filter(isObject)
      .filter(
        ({ supportedGenerationMethods: methods }) => !Array.isArray(methods) || methods.includes('generateContent'),
      )
      .map(({ id, name }) => String(id ?? name).replace(config.provider === 'google' ? /^models\// : '', ''))
      .filter((name) => !NOT_FOR_CHAT.test(name));
  } catch (error) {
    if (!(error instanceof CallFailure)) throw error;
    throw explainFailure(error, server, { attempts: 1, hasAnswered: false, isDown: false });
  }
}
