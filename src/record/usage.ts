export const ROLES = ['agent', 'user', 'goal_check', 'judge'] as const;

/** Who made a model call. */
export type Role = (typeof ROLES)[number];

export interface Usage {
  calls: number;
  input_tokens: number;
  output_tokens: number;
}

export type UsageByRole = Partial<Record<Role, Usage>>;

export function noUsage(): Usage {
  return { calls: 0, input_tokens: 0, output_tokens: 0 };
}

export function addUsage(total: UsageByRole, role: Role, usage: Usage): void {
  total[role] ??= noUsage();
  total[role].calls += usage.calls;
  total[role].input_tokens += usage.input_tokens;
  total[role].output_tokens += usage.output_tokens;
}
