import { scenarioDigest } from '../../scenario/canonical.ts';
import { suiteDigest } from '../../scenario/load.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import { oncePerRun } from './results.ts';

/** Gives the scenario that a variant derives from, or else the scenario itself. A task is one cluster in statistics. */
export type TaskOf = (scenario: string) => string;

export type VariantLink = readonly [variant: string, of: string];

export function variantLinks(entries: Iterable<Pick<SuiteEntry, 'scenario'>>): VariantLink[] {
  return [...entries].flatMap(({ scenario: { id, variant } }) => (variant ? [[id, variant.of] as const] : []));
}

/** Scenarios share a task if any chain of links joins them, so a variant of a variant does too. */
export function tasksFrom(links: Iterable<VariantLink>): TaskOf {
  const parents = new Map<string, string>();
  const taskOf: TaskOf = (scenario) => {
    let task = scenario;
    for (let parent = parents.get(task); parent !== undefined; parent = parents.get(task)) task = parent;
    if (task !== scenario) parents.set(scenario, task);
    return task;
  };
  for (const [variant, of] of links) {
    const [own, other] = [taskOf(variant), taskOf(of)];
    if (own !== other) parents.set(own, other);
  }
  return taskOf;
}

export const readTasks = oncePerRun((run) => tasksFrom(variantLinks(run.scenarios().values())));

export function countTasks(entries: readonly SuiteEntry[]): number {
  const taskOf = tasksFrom(variantLinks(entries));
  return new Set(entries.map(({ scenario }) => taskOf(scenario.id))).size;
}

/**
 * The digest that the run's suite would have without tags, so that labels and noise floors survive a change of tags.
 * A run of a part of the suite cannot tell, and gives the suite's own digest.
 */
export const computeSuiteIdentity = oncePerRun((run): string => {
  const { suite_digest, suite_size } = run.manifest;
  const entries = [...run.scenarios().values()];
  if (entries.length < suite_size || entries.every(({ scenario }) => scenario.tags.length === 0)) return suite_digest;
  return suiteDigest(
    entries.map(({ scenario, digest, exact }) => ({
      digest: scenario.tags.length > 0 ? (exact?.untagged ?? scenarioDigest({ ...scenario, tags: [] })) : digest,
    })),
  );
});
