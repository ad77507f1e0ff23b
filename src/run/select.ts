import { fitsName } from '../check/names.ts';
import type { SuiteEntry } from '../scenario/scenario.ts';
import type { Selection, Shard } from '../store/manifest.ts';
import { InputError } from '../util/errors.ts';
import { suggest } from '../util/suggest.ts';
import type { RunSpec } from './spec.ts';

/** The entries with one of the ids and one of the tags. A filter that matches nothing is a typo, and is refused. */
export function select(entries: readonly SuiteEntry[], { ids = [], tags = [] }: Selection = {}): readonly SuiteEntry[] {
  if (ids.length === 0 && tags.length === 0) return entries;
  const allIds = new Set(entries.map(({ scenario }) => scenario.id));
  const allTags = [...new Set(entries.flatMap(({ scenario }) => scenario.tags))];
  const chosenIds = new Set(ids.flatMap((id) => idsMatching(id, allIds)));
  const unknownTag = tags.find((tag) => !allTags.includes(tag));
  if (unknownTag) throw new InputError(`No scenario has the tag "${unknownTag}". ${suggest(unknownTag, allTags)}`);

  const chosen = entries.filter(
    ({ scenario }) =>
      (ids.length === 0 || chosenIds.has(scenario.id)) &&
      (tags.length === 0 || scenario.tags.some((tag) => tags.includes(tag))),
  );
  if (chosen.length === 0) throw new InputError('No scenario has both one of those ids and one of those tags.');
  return chosen;
}

/** The spec's scenarios, in the order in which they start. */
export function selectEntries(all: readonly SuiteEntry[], { selection, scenarios }: RunSpec): readonly SuiteEntry[] {
  const entries = shardOf(select(all, selection), selection?.shard);
  if (!scenarios) return entries;
  const byId = new Map(entries.map((entry) => [entry.scenario.id, entry]));
  return scenarios.flatMap((id) => byId.get(id) ?? []);
}

/** Round-robin, so that shards differ in size by one at most and each gets its share of every file. */
function shardOf(entries: readonly SuiteEntry[], shard: Shard | undefined): readonly SuiteEntry[] {
  if (!shard) return entries;
  const { index, count } = shard;
  if (!Number.isInteger(index) || !Number.isInteger(count) || index < 1 || index > count) {
    throw new InputError(`There is no shard ${index}/${count}. Shards are numbered from 1 to their count, as in 1/4.`);
  }
  return entries.filter((_, place) => place % count === index - 1);
}

function idsMatching(pattern: string, ids: ReadonlySet<string>): string[] {
  if (ids.has(pattern)) return [pattern];
  const matching = [...ids].filter((id) => fitsName(pattern, id));
  if (matching.length === 0) throw new InputError(`No scenario has the id "${pattern}". ${suggest(pattern, [...ids])}`);
  return matching;
}
