import type { ReportedModels } from '../record/reported-models.ts';
import { addUsage, type Role, type Usage, type UsageByRole } from '../record/usage.ts';
import { Branches } from './branches.ts';
import type { Miss } from './miss.ts';

export type UsageListener = (role: Role, usage: Usage) => void;

/** What a conversation has cost. It outlives an attempt, because starting again refunds nothing. */
export class UsageTracker {
  readonly usage: UsageByRole;
  /** Recordings that an earlier attempt made, which must not look like hits in a later one. */
  readonly paidFor = new Map<string, Miss['counts']>();
  /** What answered the calls, live or replayed. */
  readonly reported: ReportedModels = {};
  readonly branches = new Branches();
  readonly #onUsage: UsageListener | undefined;

  constructor(onUsage?: UsageListener, soFar: UsageByRole = {}) {
    this.#onUsage = onUsage;
    this.usage = structuredClone(soFar);
  }

  add(role: Role, usage: Usage): void {
    addUsage(this.usage, role, usage);
    this.#onUsage?.(role, usage);
  }
}
