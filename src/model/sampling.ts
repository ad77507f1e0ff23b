import type { JsonObject } from '../util/json.ts';
import type { ModelConfig } from './config.ts';

export interface Sampling {
  temperature?: number;
  topP?: number;
  seed?: number;
  maxTokens?: number;
}

/** What a model's name says about its thinking. */
interface Thinking {
  /** Body fields that turn thinking off, or down. Only models that are known to think are sent any. */
  switches: JsonObject;
  /** Whether it thinks all the same, and so spends tokens that the caller has not allowed for. */
  persists: boolean;
}

const THINKING_ALLOWANCE = 8_192;
const SEED_RANGE = 2 ** 31;
/** These take `max_completion_tokens` only, and no temperature while they reason. */
export const OPENAI_REASONING = /^(?:o\d|gpt-(?:[5-9]|\d\d(?!-turbo))(?!.*-chat))/;

const THINKERS: [provider: RegExp, model: RegExp, thinking: Thinking][] = [
  [/^google/, /gemini-2\.5-flash/, gemini({ thinkingBudget: 0 }, false)],
  [/^google/, /gemini-2\.5-pro/, gemini({ thinkingBudget: 128 }, true)],
  [/^google/, /gemini-3[.\d]*-flash/, gemini({ thinkingLevel: 'minimal' }, true)],
  [/^google/, /gemini-(?:[3-9]|\w+-latest)/, gemini({ thinkingLevel: 'low' }, true)],
  [/^anthropic/, /claude-(?:fable|(?:opus|sonnet)-5-5)/, { switches: {}, persists: true }],
  [/^openai/, /(?:^|\/)(?:o\d|gpt-oss|gpt-5.*-(?:codex|pro))/, effort('low')],
  [/^openai/, /(?:^|\/)gpt-5(?:-(?!chat)|$)/, effort('minimal')],
  [/^openai/, /(?:^|\/)gpt-[5-9](?!.*-chat)/, effort('none')],
  [/^openai/, /gemini-2\.5-flash/, effort('none')],
  [/^openai/, /gemini-(?:2\.5|[3-9])/, effort('low')],
  [/^openai/, /thinking|reasoner|deepseek-r1|qwq|magistral/, { switches: {}, persists: true }],
  [
    /^openai/,
    /qwen-?3|smollm3|gemma-?4|glm-?(?:4\.[5-9]|5)|deepseek-v(?:3\.|4)/,
    // Ollama reads the first; vLLM and llama.cpp read the second.
    { switches: { reasoning_effort: 'none', chat_template_kwargs: { enable_thinking: false } }, persists: false },
  ],
];

function gemini(thinkingConfig: JsonObject, persists: boolean): Thinking {
  return { switches: { generationConfig: { thinkingConfig } }, persists };
}

function effort(level: string): Thinking {
  return { switches: { reasoning_effort: level }, persists: level !== 'none' };
}

export function resolveThinking({ provider, model, thinking, extra_body }: ModelConfig): Thinking {
  const isSetByHand = /"(?:\w*thinking|reasoning)\w*":/.test(JSON.stringify(extra_body ?? {}));
  if (thinking || isSetByHand) return { switches: {}, persists: true };
  const known = THINKERS.find(([providers, models]) => providers.test(provider) && models.test(model.toLowerCase()));
  return known?.[2] ?? { switches: {}, persists: false };
}

/** The model's own settings win over what the call prefers, and null leaves a parameter out. */
export function resolveSampling(settings: ModelConfig, preferred: Sampling, thinks: boolean): Sampling {
  const choose = (own: number | null | undefined, other?: number): number | undefined =>
    own === null ? undefined : (own ?? other);
  const { temperature, seed, maxTokens } = preferred;
  return {
    temperature: choose(settings.temperature, temperature),
    topP: choose(settings.top_p),
    // Google takes 32 bits with a sign, and llama.cpp reads -1 as "random".
    seed: choose(settings.seed, seed && Math.abs(seed) % SEED_RANGE),
    maxTokens: choose(settings.max_tokens, maxTokens && maxTokens + (thinks ? THINKING_ALLOWANCE : 0)),
  };
}
