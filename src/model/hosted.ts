import { messageOf } from '../util/errors.ts';
import { type AiSdkModel, generate } from './ai-sdk.ts';
import { CallFailure } from './failure.ts';
import { type Connection, postJson } from './json-client.ts';
import type { NegotiatedRequest, Provider } from './negotiate.ts';

type Settings = { baseURL: string; apiKey: string; fetch: typeof globalThis.fetch };
/** Gives the model for a request, and the request as that model takes it. */
type Choose = (settings: Settings, request: NegotiatedRequest) => [AiSdkModel, NegotiatedRequest];

/** OpenAI's, Anthropic's and Google's own APIs. Their AI SDK packages write and read the bodies, and Sparring sends them. */
export async function hostedProvider(connection: Connection): Promise<Provider> {
  const { config, server } = connection;
  const choose = await loadPackage(config.provider, config.model);
  return {
    knowsModels: true,
    async attempt(request, deadline) {
      let sendingError: unknown;
      const fetch: Settings['fetch'] = async (address, init) => {
        const headers = [...new Headers(init?.headers)].filter(([name]) => !/api-key$|^authorization$/.test(name));
        const url = server.urlOf(String(address).slice(server.address.length));
        const target = { url, headers: { ...Object.fromEntries(headers), ...server.headers } };
        try {
          return Response.json(await postJson(config, target, JSON.parse(String(init?.body)), deadline));
        } catch (error) {
          sendingError = error;
          throw error;
        }
      };
      try {
        // Without a key of some kind, a package would read its usual variable and send that to any base_url.
        return await generate(...choose({ baseURL: server.address, apiKey: 'unused', fetch }, request), connection);
      } catch (error) {
        const isAboutReply = error instanceof Error && 'statusCode' in error;
        throw sendingError ?? new CallFailure(isAboutReply ? 'wrong_api' : 'rejected', messageOf(error));
      }
    },
  };
}

async function loadPackage(provider: string, model: string): Promise<Choose> {
  if (provider === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return (settings, request) => [createAnthropic(settings)(model), request];
  }
  if (provider === 'google') {
    const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
    return (settings, request) => [createGoogleGenerativeAI(settings)(model), request];
  }
  const { createOpenAI, openaiModelCapabilities } = await import('@ai-sdk/openai');
  const endpoints = openaiModelCapabilities(model)?.endpoints;
  const neverReasons = endpoints?.chat?.capabilities.reasoning.support === false;
  return (settings, request) => {
    // Models that reason take tools only through the Responses API. Chat completions have a seed.
    const needsResponses = (endpoints && !endpoints.chat) || (request.tools !== undefined && !neverReasons);
    const sends = { ...request.sends, reasoningSwitch: request.sends.reasoningSwitch && !neverReasons };
    const openai = createOpenAI(settings);
    return [needsResponses ? openai.responses(model) : openai.chat(model), { ...request, sends }];
  };
}
