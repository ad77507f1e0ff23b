import type { ModelConfig } from './config.ts';

/** The first match wins, so a distilled model belongs to the family that it was distilled from. */
const FAMILIES: [family: string, pattern: RegExp][] = [
  ['deepseek', /deepseek/],
  ['claude', /claude|\b(?:opus|sonnet|haiku)\b/],
  ['gemini', /gemini|gemma/],
  ['qwen', /qwen|\bqwq/],
  ['mistral', /mi[sx]tral|(?:mini|magi|code|dev|pix)stral|pixtral/],
  ['smollm', /smollm/],
  ['llama', /(?<!\bo)llama(?![.-]?cpp)/],
  ['phi', /\bphi(?![a-z])/],
  ['grok', /\bgrok/],
  ['command', /\bcommand-[ar]/],
  ['glm', /glm/],
  ['kimi', /\bkimi/],
  ['minimax', /minimax/],
  ['granite', /granite/],
  ['olmo', /\bolmo/],
  ['nova', /\bnova-(?:micro|lite|pro|premier|\d)/],
  ['gpt', /\b(?:chat)?gpt(?!q)|\bo[134]\b/],
];

/** Models of one family share blind spots, and favour each other's words. Undefined when the name does not tell. */
export function modelFamily({ model, family }: Pick<ModelConfig, 'model' | 'family'>): string | undefined {
  const name = (family ?? model).toLowerCase().replaceAll('_', '-');
  return FAMILIES.find(([, pattern]) => pattern.test(name))?.[0] ?? family?.toLowerCase();
}
