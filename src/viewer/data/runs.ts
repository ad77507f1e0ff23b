import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { computeCompletion, type Rate } from '../../features/metrics/index.ts';
import { type RunListing, toListing } from '../../features/runs/index.ts';
import { InputError } from '../../util/errors.ts';
import type { RunCache } from './run-cache.ts';

const MAX_IN_TREND = 30;

export interface RunList {
  project: string;
  /** Newest first. */
  runs: RunListing[];
  baselines: string[];
  /** Why runs that are on disk are not listed. */
  unreadable: string[];
}

export interface TrendPoint extends RunListing {
  completion: Rate;
}

export function buildRunList(cache: RunCache): RunList {
  const list: RunList = {
    project: basename(cache.root),
    runs: [],
    baselines: [...cache.baselines().keys()],
    unreadable: [],
  };
  for (const id of cache.runIds()) {
    try {
      const run = cache.peek(id);
      if (!run.manifest.purpose) list.runs.push(toListing(run));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      list.unreadable.push(error.message);
    }
  }
  return list;
}

/** A suite's latest runs, the oldest first. A run of only part of the suite is left out, as its rate is not comparable. */
export async function computeTrend(
  cache: RunCache,
  listings: readonly RunListing[],
  suite: string,
): Promise<TrendPoint[]> {
  const isWhole = ({ suiteDigest, scored, status, kind }: RunListing): boolean =>
    suiteDigest === suite && scored > 0 && kind !== 'filtered' && status !== 'stopped_early';
  const points: TrendPoint[] = [];
  for (const listing of listings.filter(isWhole).slice(0, MAX_IN_TREND)) {
    const id = listing.runId;
    const completion = cache.memoize(`completion ${id}`, cache.stampOf(id), () => computeCompletion(cache.peek(id)));
    points.unshift({ ...listing, completion });
    // Many large runs take a while to read, and must not block other views.
    await setImmediate();
  }
  return points;
}
