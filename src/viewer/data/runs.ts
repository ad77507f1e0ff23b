import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { describeMismatches, instrumentChanges } from '../../features/compare/index.ts';
import { computeCompletion, type Rate } from '../../features/metrics/index.ts';
import { type RunListing, toListing } from '../../features/runs/index.ts';
import type { RunManifest } from '../../store/manifest.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import type { RunCache } from './run-cache.ts';

const MAX_IN_TREND = 30;

export interface ListedRun extends RunListing {
  /** It ran the whole suite, and every conversation is scored. */
  isWhole: boolean;
}

export interface RunList {
  project: string;
  /** Newest first. */
  runs: ListedRun[];
  baselines: string[];
  /** Why runs that are on disk are not listed. */
  unreadable: string[];
}

export interface TrendPoint extends RunListing {
  completion: Rate;
  /** Its index in `lines`. */
  line: number;
}

/** Runs of one agent that can be compared with each other. */
export interface TrendLine {
  system: string;
  simulatedUser?: string;
  /** What sets it apart from the line of the same agent before it. */
  differs?: string;
}

export interface Trend {
  /** The oldest first. */
  points: TrendPoint[];
  lines: TrendLine[];
  /** The suite's runs that are not whole, whose rate would mislead. */
  leftOut: number;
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
      if (!run.manifest.purpose) list.runs.push(listRun(run));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      list.unreadable.push(error.message);
    }
  }
  return list;
}

export function listRun(run: StoredRun): ListedRun {
  const listing = toListing(run);
  const { status, scored, planned } = listing;
  return { ...listing, isWhole: status === 'complete' && scored === planned && scored > 0 && !run.manifest.selection };
}

/** A suite's latest whole runs. */
export async function computeTrend(cache: RunCache, listings: readonly ListedRun[], suite: string): Promise<Trend> {
  const ofSuite = listings.filter(({ suiteDigest }) => suiteDigest === suite);
  const whole = ofSuite.filter(({ isWhole }) => isWhole);
  const trend: Trend = { points: [], lines: [], leftOut: ofSuite.length - whole.length };
  const lastOnLine: RunManifest[] = [];
  for (const listing of whole.slice(0, MAX_IN_TREND).reverse()) {
    const { runId, system, simulatedUser } = listing;
    const run = cache.peek(runId);
    const differences = lastOnLine.map((last) =>
      last.system.name === system ? describeMismatches(instrumentChanges(last, run.manifest)) : undefined,
    );
    const line = differences.includes('')
      ? differences.indexOf('')
      : trend.lines.push({ system, simulatedUser, differs: differences.findLast(Boolean) }) - 1;
    lastOnLine[line] = run.manifest;
    const completion = cache.memoize(`completion ${runId}`, cache.stampOf(runId), () => computeCompletion(run));
    trend.points.push({ ...listing, completion, line });
    // Many large runs take a while to read, and must not block other views.
    await setImmediate();
  }
  return trend;
}
