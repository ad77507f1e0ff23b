export const ROLES = ['agent', 'user', 'goal_check', 'judge'] as const;

/** Who made a model call. */
export type Role = (typeof ROLES)[number];

export interface Usage {
  calls: number;
  /** With those that were read from the provider's cache, or written to it. */
  input_tokens: number;
  output_tokens: number;
  cached_input_tokens?: number;
  cache_write_tokens?: number;
  /** The calls whose tokens were not reported, or not in a form that can be read. */
  uncounted_calls?: number;
  /** The part of it whose model is known, for an agent that may use several. */
  by_model?: Record<string, Usage>;
  /** The part for which an answer named a model. That may be any label, so it counts only where it has a price. */
  by_named_model?: Record<string, Usage>;
}

const COUNTS = [
  'calls',
  'input_tokens',
  'output_tokens',
  'cached_input_tokens',
  'cache_write_tokens',
  'uncounted_calls',
] as const;

export const SPLITS = ['by_model', 'by_named_model'] as const;

export type UsageByRole = Partial<Record<Role, Usage>>;

export function noUsage(): Usage {
  return { calls: 0, input_tokens: 0, output_tokens: 0 };
}

export function addUsage(total: UsageByRole, role: Role, usage: Usage): void {
  total[role] ??= noUsage();
  addTo(total[role], usage);
}

/** Undefined when there is none among them. */
export function sumUsage(parts: readonly (Usage | undefined)[]): Usage | undefined {
  let total: Usage | undefined;
  for (const part of parts) if (part) total = addTo(total ?? noUsage(), part);
  return total;
}

/** With `sign` -1, it takes `usage` away. */
export function addTo(total: Usage, usage: Usage, sign = 1): Usage {
  for (const field of COUNTS) if (usage[field]) total[field] = (total[field] ?? 0) + sign * usage[field];
  for (const split of SPLITS) {
    for (const [model, own] of usage[split] ? Object.entries(usage[split]) : []) {
      const before = total[split] && Object.hasOwn(total[split], model) ? total[split][model] : undefined;
      total[split] = { ...total[split], [model]: addTo(before ?? noUsage(), own, sign) };
    }
  }
  return total;
}

/** The usage of calls to one model. */
export function ofModel(model: unknown, usage: Usage, split: (typeof SPLITS)[number] = 'by_model'): Usage {
  return typeof model === 'string' && model !== '' ? { ...usage, [split]: { [model]: usage } } : usage;
}
