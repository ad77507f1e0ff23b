import { scenarioDigest } from '../../scenario/canonical.ts';
import { suiteDigest } from '../../scenario/load.ts';
import type { StoredRun } from '../../store/stored-run.ts';

const identities = new WeakMap<StoredRun, string>();

/**
 * The digest that the run's suite would have without tags, by which labels and noise floors outlive a change of tags.
 * A run of a part of the suite cannot tell, and gives the suite's own digest.
 */
export function computeSuiteIdentity(run: StoredRun): string {
  const identity = identities.get(run) ?? untaggedDigest(run);
  identities.set(run, identity);
  return identity;
}

function untaggedDigest(run: StoredRun): string {
  const { suite_digest, suite_size } = run.manifest;
  const entries = [...run.scenarios().values()];
  if (entries.length < suite_size || entries.every(({ scenario }) => scenario.tags.length === 0)) return suite_digest;
  return suiteDigest(
    entries.map(({ scenario, digest, exact }) => ({
      digest: scenario.tags.length > 0 ? (exact?.untagged ?? scenarioDigest({ ...scenario, tags: [] })) : digest,
    })),
  );
}
