import { compareVersions, type VersionsComparison } from '../../features/compare/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { MAX_VERSIONS, splitNames } from '../links.ts';
import { listOtherRuns } from './bases.ts';
import type { RunCache } from './run-cache.ts';

/** As `sparring compare OTHERS… RUN`. */
export function readVersions(cache: RunCache, run: StoredRun, others = ''): VersionsComparison {
  const names = splitNames(others);
  if (names.length >= MAX_VERSIONS)
    throw new InputError(`The page shows up to ${MAX_VERSIONS} versions. For more, use: sparring compare`);
  return cache.memoize('versions', JSON.stringify([cache.stamp(), run.id, names]), () =>
    compareVersions([...names.map((name) => cache.base(name)), run]),
  );
}

/** The latest whole run of each other system that was run on the same suite and setup, oldest first. */
export function suggestVersions(cache: RunCache, run: StoredRun): string[] {
  const { suite_digest, system } = run.manifest;
  const latest = new Map<string, string>();
  for (const other of listOtherRuns(cache, run)) {
    const isAlike = !other.problem && other.isWhole && other.suiteDigest === suite_digest;
    if (isAlike && other.system !== system.name && !latest.has(other.system)) latest.set(other.system, other.runId);
  }
  return [...latest.values()].slice(0, MAX_VERSIONS - 1).reverse();
}
