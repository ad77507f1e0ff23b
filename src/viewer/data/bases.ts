import { describeMismatches, instrumentChanges, pair } from '../../features/compare/index.ts';
import type { RunListing } from '../../features/runs/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import type { RunCache } from './run-cache.ts';
import { buildRunList, type ListedRun } from './runs.ts';

/** Finding out whether another suite pairs takes reading its run. */
const MAX_TRIED = 5;

interface Candidate extends ListedRun {
  /** Why a comparison with it would give no verdict. */
  problem?: string;
}

/** What a run can be compared with. */
export interface Bases {
  baselines: string[];
  /** Newest first. */
  runs: Candidate[];
  /** The nearest that pairs: a whole run of the same suite, an earlier one first, or else a baseline or any run. */
  suggested?: string;
}

/** `given` was named on the command line. */
export function listBases(cache: RunCache, run: StoredRun, given?: string): Bases {
  const [runs, baselines] = [listOtherRuns(cache, run), [...cache.baselines().keys()]];
  const usable = runs.filter(({ problem }) => !problem);
  const nearest = [
    ...usable.filter(({ runId }) => runId < run.id),
    ...usable.filter(({ runId }) => runId > run.id).reverse(),
  ];
  const whole = nearest.filter(({ isWhole }) => isWhole);
  const alike = whole.find(({ suiteDigest }) => suiteDigest === run.manifest.suite_digest);
  const others = new Set([...baselines, ...[...whole, ...nearest].map(({ runId }) => runId)]);
  const pairing = (): string | undefined =>
    [...others].slice(0, baselines.length + MAX_TRIED).find((base) => pairs(cache, base, run));
  return { baselines, runs, suggested: given ?? alike?.runId ?? pairing() };
}

export function listOtherRuns(cache: RunCache, run: StoredRun): Candidate[] {
  return buildRunList(cache)
    .runs.filter(({ runId }) => runId !== run.id)
    .map((listing) => ({ ...listing, problem: findProblem(cache.peek(listing.runId), listing, run) }));
}

/** From the manifests alone, since pairing would read every run. */
function findProblem({ manifest }: StoredRun, { scored }: RunListing, run: StoredRun): string | undefined {
  if (manifest.imported_from && !manifest.simulated_user) return 'logs have no scenarios';
  if (scored === 0) return 'nothing is scored';
  if (manifest.selection?.by_outcome) return 'picked by outcome';
  return describeMismatches(instrumentChanges(manifest, run.manifest)) || undefined;
}

function pairs(cache: RunCache, base: string, run: StoredRun): boolean {
  try {
    return pair(cache.base(base), run).comparable;
  } catch (error) {
    // The page reports a damaged base if it is chosen.
    if (error instanceof InputError) return false;
    throw error;
  }
}
