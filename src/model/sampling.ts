import type { ModelConfig } from './config.ts';

export interface Sampling {
  temperature?: number;
  topP?: number;
  seed?: number;
  maxTokens?: number;
}

const SEED_RANGE = 2 ** 31;

/** The model's own settings win over what the call prefers, and null leaves a parameter out. */
export function resolveSampling(settings: ModelConfig, { temperature, seed, maxTokens }: Sampling): Sampling {
  const choose = (own: number | null | undefined, other?: number): number | undefined =>
    own === null ? undefined : (own ?? other);
  return {
    temperature: choose(settings.temperature, temperature),
    topP: choose(settings.top_p),
    // Google takes 32 bits with a sign, and llama.cpp reads -1 as "random".
    seed: choose(settings.seed, seed && Math.abs(seed) % SEED_RANGE),
    maxTokens: choose(settings.max_tokens, maxTokens),
  };
}
