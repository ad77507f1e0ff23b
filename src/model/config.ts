import * as v from 'valibot';
import { count, described, optional, text } from '../config/fields.ts';
import type { Problem } from '../util/errors.ts';
import type { JsonObject } from '../util/json.ts';
import { toJson } from '../util/json.ts';

const between = (min: number, max: number) => v.pipe(v.number(), v.minValue(min), v.maxValue(max));

/** The settings of a model, to be spread into whichever object holds one. */
export const modelEntries = {
  provider: described(
    v.picklist(['openai_compatible', 'openai', 'anthropic', 'google', 'ai_sdk']),
    'The API to speak. openai_compatible suits Ollama, vLLM, llama.cpp, OpenRouter and most others.',
  ),
  model: described(text, "The model's name, as its server spells it."),
  module: optional(text, 'For ai_sdk: the module that exports the model, as model.ts or model.ts:name.'),
  base_url: optional(text, "The API's address, such as http://localhost:11434/v1. Required for openai_compatible."),
  api_key_env: optional(
    text,
    "The environment variable that holds the key. A hosted provider's usual one is used at its own address only.",
  ),
  headers: optional(v.record(v.string(), v.string()), 'Extra HTTP headers. Their values are treated as secrets.'),
  temperature: optional(v.nullable(between(0, 2)), 'Sampling temperature. null leaves the parameter out.'),
  top_p: optional(v.nullable(between(0, 1)), 'Nucleus sampling. null leaves the parameter out.'),
  seed: optional(v.nullable(v.pipe(v.number(), v.integer())), 'Sampling seed. null leaves the parameter out.'),
  max_tokens: optional(v.nullable(count), 'The most tokens in one reply. null leaves the parameter out.'),
  thinking: optional(
    v.boolean(),
    "false, the default, turns thinking off where the model allows it. true leaves it to the model's own default.",
  ),
  extra_body: optional(v.record(v.string(), v.unknown()), "Fields merged into every request, in the API's own terms."),
  timeout_seconds: optional(between(0.001, 86_400), 'How long one request may take. The default is 300.'),
  retries: optional(
    v.pipe(v.number(), v.integer(), v.minValue(0)),
    'How often a failed request is sent again. The default is 15; 0 means one request.',
  ),
  max_concurrency: optional(count, 'The most requests at once to this server. Below it, the number adapts.'),
  probe: optional(v.boolean(), "false lets the model's verdicts count without its having passed the probe."),
  family: optional(text, 'The model family, such as llama, where the name does not show it.'),
};

export const modelSchema = v.strictObject(modelEntries);
export type ModelConfig = v.InferOutput<typeof modelSchema>;

/** The settings that say where a server is and how to authenticate. */
export type ServerConfig = Pick<ModelConfig, 'provider' | 'module' | 'base_url' | 'api_key_env' | 'headers'>;
type Environment = Record<string, string | undefined>;

const HOSTED = {
  openai: { url: 'https://api.openai.com/v1', variables: ['OPENAI_API_KEY'] },
  anthropic: { url: 'https://api.anthropic.com/v1', variables: ['ANTHROPIC_API_KEY'] },
  google: {
    url: 'https://generativelanguage.googleapis.com/v1beta',
    variables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
  },
  openai_compatible: undefined,
  ai_sdk: undefined,
};

/** Undefined when there is no address, or it is not an HTTP one. */
export function parseBaseUrl({ provider, base_url }: ServerConfig): URL | undefined {
  const url = URL.parse(base_url ?? HOSTED[provider]?.url ?? '');
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

/** Where the key may be. A provider's usual variable is never read for somebody else's server. */
export function listKeyVariables(config: ServerConfig): string[] {
  if (config.api_key_env) return [config.api_key_env];
  const hosted = HOSTED[config.provider];
  return hosted && parseBaseUrl(config)?.origin === new URL(hosted.url).origin ? hosted.variables : [];
}

export function readApiKey(config: ServerConfig, env: Environment): string | undefined {
  return listKeyVariables(config)
    .map((variable) => env[variable]?.trim())
    .find(Boolean);
}

/** All that changes what the model says, and nothing about how it is reached. */
export function modelIdentity(config: ModelConfig): JsonObject {
  const { provider, model, temperature, top_p, seed, max_tokens, thinking, extra_body } = config;
  const extra = extra_body && Object.keys(extra_body).length > 0 ? extra_body : undefined;
  const sampling = { temperature, top_p: top_p ?? undefined, seed, max_tokens };
  return toJson({ provider, model, ...sampling, thinking: thinking || undefined, extra_body: extra }) as JsonObject;
}

/** What would stop a live call. Each `field` is relative to the object that holds the model's settings. */
export function modelProblems(config: ServerConfig, env: Environment): Problem[] {
  if (config.provider === 'ai_sdk') return moduleProblems(config);
  const messages = {
    module: config.module && 'Only provider: ai_sdk takes a module.',
    base_url: addressProblem(config),
    api_key_env: keyProblem(config, env),
    headers: headerProblem(config),
  };
  return Object.entries(messages).flatMap(([field, message]) => (message ? [{ field, message }] : []));
}

function moduleProblems(config: ServerConfig & Pick<ModelConfig, 'extra_body'>): Problem[] {
  const misplaced = (['base_url', 'api_key_env', 'headers', 'extra_body'] as const).filter((field) => config[field]);
  return [
    ...(config.module ? [] : [{ field: 'module', message: 'Required for ai_sdk: the module that exports the model.' }]),
    ...misplaced.map((field) => ({ field, message: 'With ai_sdk, set this where the module makes the model.' })),
  ];
}

function addressProblem(config: ServerConfig): string | undefined {
  const url = parseBaseUrl(config);
  if (url?.username || url?.password) return 'Must not hold a name or password. Use api_key_env or headers.';
  if (url) return undefined;
  const problem = config.base_url ? 'Must start with http:// or https://' : 'Required for openai_compatible';
  return `${problem}, as in http://localhost:11434/v1.`;
}

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;
export const VARIABLE_NAME = /^(?:[A-Z_][A-Z\d_]*|[a-z_]+)$/;

function keyProblem(config: ServerConfig, env: Environment): string | undefined {
  const [variable] = listKeyVariables(config);
  const key = readApiKey(config, env);
  if (key) return HEADER_VALUE.test(key) ? undefined : 'The key holds a line break or another stray character.';
  if (!variable) return undefined;
  // People paste the key itself here, so only what looks like a variable's name is repeated.
  return VARIABLE_NAME.test(variable)
    ? `The environment variable ${variable} is not set. Put the API key in it.`
    : 'Must be the name of an environment variable that is set, such as MY_API_KEY, and not the key itself.';
}

export function headerProblem({ headers = {} }: Pick<ServerConfig, 'headers'>): string | undefined {
  for (const [header, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(header)) return "A header's name must be one word, such as X-Team.";
    if (!HEADER_VALUE.test(value)) return `${header} holds a line break or a character that HTTP does not allow.`;
  }
  return undefined;
}
