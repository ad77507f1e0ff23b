import { messageOf } from '../util/errors.ts';
import { generateWithAiSdk } from './ai-sdk.ts';
import type { ModelConfig } from './config.ts';
import { CallFailure } from './failure.ts';
import type { JsonClient } from './json-client.ts';
import type { ModelAttempt } from './retry.ts';
import { resolveSampling } from './sampling.ts';
import type { Server } from './server.ts';

/** Anthropic's and Google's own APIs. Their AI SDK providers write and read the bodies; `client` sends them. */
export async function hostedAttempt(
  config: ModelConfig,
  server: Server,
  client: JsonClient,
  warn: (message: string) => void,
): Promise<ModelAttempt> {
  const isAnthropic = config.provider === 'anthropic';
  const createProvider = isAnthropic
    ? (await import('@ai-sdk/anthropic')).createAnthropic
    : (await import('@ai-sdk/google')).createGoogleGenerativeAI;
  const isThinkingOff = isAnthropic && !config.thinking && !config.extra_body?.thinking;
  const providerOptions = isThinkingOff ? { anthropic: { thinking: { type: 'disabled' } } } : undefined;

  return async (request, deadline) => {
    let sendingError: unknown;
    const fetch: typeof globalThis.fetch = async (address, init) => {
      const { 'x-api-key': _, 'x-goog-api-key': __, ...headers } = Object.fromEntries(new Headers(init?.headers));
      const url = server.urlOf(String(address).slice(server.address.length));
      try {
        const body = JSON.parse(String(init?.body));
        return Response.json(await client.post({ url, headers: { ...headers, ...server.headers } }, body, deadline));
      } catch (error) {
        sendingError = error;
        throw error;
      }
    };
    // Without a key of some kind, a provider would read its usual variable and send that to any base_url.
    const model = createProvider({ baseURL: server.address, apiKey: 'unused', fetch })(config.model);
    // Anthropic has no seed, and takes no temperature while it thinks. Only a user's own setting deserves a warning.
    const preferred = isAnthropic
      ? { maxTokens: request.maxTokens, temperature: client.thinks ? undefined : request.temperature }
      : request;
    try {
      const sampling = resolveSampling(config, preferred, client.thinks);
      return await generateWithAiSdk(model, request, { ...sampling, providerOptions }, warn);
    } catch (error) {
      const isAboutReply = error instanceof Error && 'statusCode' in error;
      throw sendingError ?? new CallFailure(isAboutReply ? 'wrong_api' : 'rejected', messageOf(error));
    }
  };
}
