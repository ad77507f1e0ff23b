import type { SuiteEntry } from '../../scenario/scenario.ts';
import type { StoredRun } from '../../store/stored-run.ts';

/** Gives the scenario that a variant derives from, or else the scenario itself. A task is one cluster in statistics. */
export type TaskOf = (scenario: string) => string;

export type VariantLink = readonly [variant: string, of: string];

export function variantLinks(entries: Iterable<Pick<SuiteEntry, 'scenario'>>): VariantLink[] {
  const links: VariantLink[] = [];
  for (const { scenario } of entries) if (scenario.variant) links.push([scenario.id, scenario.variant.of]);
  return links;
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

const tasksByRun = new WeakMap<StoredRun, TaskOf>();

export function readTasks(run: StoredRun): TaskOf {
  const taskOf = tasksByRun.get(run) ?? tasksFrom(variantLinks(run.scenarios().values()));
  tasksByRun.set(run, taskOf);
  return taskOf;
}

export function countTasks(entries: readonly SuiteEntry[]): number {
  const taskOf = tasksFrom(variantLinks(entries));
  return new Set(entries.map(({ scenario }) => taskOf(scenario.id))).size;
}
