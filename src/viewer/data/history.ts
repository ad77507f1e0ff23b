import { setImmediate } from 'node:timers/promises';
import { describeMismatches, matchScenarios, readSideScenarios } from '../../features/compare/index.ts';
import type { RunListing } from '../../features/runs/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { listRows } from './catalogue.ts';
import type { RunCache } from './run-cache.ts';
import { buildRunList } from './runs.ts';
import { MAX_REPLICATE_MARKS, markOf, type ReplicateMark, representativeOf, type ScenarioTally } from './search.ts';

const MAX_RUNS = 30;

/** A scenario in one run. */
export interface HistoryEntry {
  run: RunListing;
  /** It is the run that is being read. */
  isOwn: boolean;
  tally: ScenarioTally;
  replicates: ReplicateMark[];
  reason?: string;
  /** Why it cannot be compared with the run that is being read. */
  differs?: string;
}

export interface ScenarioHistory {
  /** Newest first. */
  entries: HistoryEntry[];
  /** Runs that were not looked through. */
  skipped: number;
}

/** A scenario in the runs around this one. */
export async function readHistory(cache: RunCache, run: StoredRun, scenario: string): Promise<ScenarioHistory> {
  const own = readScenario(cache, run.id, scenario).measured;
  // The id of a conversation in a log says nothing about one in another log.
  if (own.scenarios.size === 0) return { entries: [], skipped: 0 };
  const listings = buildRunList(cache).runs.filter(({ simulatedUser }) => simulatedUser);
  const at = listings.findIndex(({ runId }) => runId === run.id);
  const from = Math.max(0, Math.min(at - MAX_RUNS / 2, listings.length - MAX_RUNS));
  const entries: HistoryEntry[] = [];
  for (const listing of listings.slice(from, from + MAX_RUNS)) {
    // Large runs take a while to look through, and must not block other views.
    await setImmediate();
    const { rows, measured } = readScenario(cache, listing.runId, scenario);
    const shown = representativeOf(rows);
    if (!shown) continue;
    const [unpaired] = matchScenarios(measured, own).unpaired;
    entries.push({
      run: listing,
      isOwn: listing.runId === run.id,
      tally: shown.tally,
      replicates: rows.slice(0, MAX_REPLICATE_MARKS).map(markOf),
      reason: shown.reasons[0]?.sentence,
      differs: unpaired && describeMismatches(unpaired.differs),
    });
  }
  return { entries, skipped: Math.max(0, listings.length - MAX_RUNS) };
}

/** Cached, so that a run that is going does not have the others read again each second. */
function readScenario(cache: RunCache, runId: string, scenario: string) {
  return cache.memoize(`scenario in ${runId}`, `${cache.stampOf(runId)} ${scenario}`, () => {
    const run = cache.peek(runId).narrowedTo(scenario);
    const scenarios = readSideScenarios(run.scenarios().values());
    scenarios.get(scenario)?.results.push(...run.results());
    return { rows: listRows(run), measured: { ...run.manifest, scenarios } };
  });
}
