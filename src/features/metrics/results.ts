import { isUnscoredEnding } from '../../record/ending.ts';
import type { CheckVerdict } from '../../record/verdict.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { memo } from '../../util/memo.ts';

/** Items under each of their keys, in the order in which the keys first appear. */
export function indexBy<Item>(
  items: Iterable<Item>,
  keys: (item: Item) => string | readonly string[],
): Map<string, Item[]> {
  const index = new Map<string, Item[]>();
  for (const item of items) {
    for (const key of new Set([keys(item)].flat())) if (!index.get(key)?.push(item)) index.set(key, [item]);
  }
  return index;
}

/** Computes a figure once for each run. Reports ask for some in many places. */
export function oncePerRun<Value>(compute: (run: StoredRun) => Value): (run: StoredRun) => Value {
  const known = new WeakMap<StoredRun, Value>();
  return (run) => memo(known, run, () => compute(run));
}

/** None for a conversation whose ending leaves it unscored. */
export function scoredChecks({ verdict, ending }: Result): CheckVerdict[] {
  return verdict && !isUnscoredEnding(ending) ? verdict.checks : [];
}
