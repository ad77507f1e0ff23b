import { ofModel, SPLITS, sumUsage, type Usage } from '../record/usage.ts';
import { isObject } from '../util/json.ts';
import { asFields, type Fields } from './fields.ts';

/** The tokens in any provider's or framework's report, or in a list of reports. Undefined for what is none. */
export function readUsage(reported: unknown): Usage | undefined {
  if (Array.isArray(reported)) return sumUsage(reported.map(readUsage));
  if (!isObject(reported)) return undefined;
  const { inputTokens, outputTokens, cache_read_input_tokens, cache_creation_input_tokens } = reported;
  // An AI SDK model reports { inputTokens: { total, cacheRead, cacheWrite } }.
  const details =
    reported.prompt_tokens_details ??
    reported.input_tokens_details ??
    reported.input_token_details ??
    reported.inputTokenDetails ??
    reported.inputTokensDetails ??
    inputTokens;
  const inDetails = (names: string[]): number =>
    typeof details === 'object' ? [details].flat().reduce((sum, one) => sum + first(asFields(one), names), 0) : 0;
  // Anthropic alone counts these apart from the other input tokens.
  const [readApart, writtenApart] = [count(cache_read_input_tokens), count(cache_creation_input_tokens)];
  const read = readApart || first(reported, READ) || inDetails(READ_IN_DETAILS);
  const written = writtenApart || first(reported, WRITTEN) || inDetails(WRITTEN_IN_DETAILS);
  const input = first(reported, INPUT) || count(asFields(inputTokens).total);
  const { calls = reported.requests } = reported;
  const usage: Usage = {
    calls: Number.isFinite(calls) ? Number(calls) : 1,
    input_tokens: input + ('prompt_tokens' in reported ? 0 : readApart + writtenApart),
    output_tokens: first(reported, OUTPUT) || count(asFields(outputTokens).total),
  };
  if (read) usage.cached_input_tokens = read;
  if (written) usage.cache_write_tokens = written;
  const uncounted = isUncounted(usage, first(reported, TOTAL)) ? usage.calls : count(reported.uncounted_calls);
  if (uncounted) usage.uncounted_calls = uncounted;
  for (const split of SPLITS) {
    const parts = reported[split];
    if (!isObject(parts)) continue;
    const each = Object.entries(parts).map(([model, own]) => [model, readUsage(asFields(own))]);
    usage[split] = Object.fromEntries(each);
  }
  return withNamedModel(usage, reported.model);
}

/** For the `model` of an answer, or of its usage. */
export function withNamedModel(usage: Usage, model: unknown): Usage {
  return SPLITS.some((split) => usage[split]) ? usage : ofModel(model, usage, 'by_named_model');
}

/** No tokens were found, or the total shows that one of the two counts was not. */
function isUncounted({ input_tokens: input, output_tokens: output }: Usage, total: number): boolean {
  return input + output === 0 || (Math.min(input, output) === 0 && total > input + output);
}

const TOTAL = ['totalTokens', 'total_tokens'];
const INPUT = ['inputTokens', 'input_tokens', 'promptTokens', 'prompt_tokens'];
const OUTPUT = ['outputTokens', 'output_tokens', 'completionTokens', 'completion_tokens'];
const READ = ['cachedInputTokens', 'cached_input_tokens', 'cache_read_tokens'];
const WRITTEN = ['cacheWriteTokens', 'cache_write_tokens', 'cacheWriteInputTokens', 'cacheCreationInputTokens'];
const READ_IN_DETAILS = ['cached_tokens', 'cache_read', 'cacheRead', 'cacheReadTokens'];
const WRITTEN_IN_DETAILS = ['cache_write_tokens', 'cache_creation', 'cacheWrite', 'cacheWriteTokens'];

function first(fields: Fields, names: readonly string[]): number {
  for (const name of names) if (count(fields[name])) return count(fields[name]);
  return 0;
}

function count(value: unknown): number {
  if (value === undefined) return 0;
  return (typeof value !== 'object' && Number.isFinite(Number(value)) && Math.max(0, Number(value))) || 0;
}
