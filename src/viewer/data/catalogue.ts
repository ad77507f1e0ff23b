import { explainVerdict } from '../../features/metrics/index.ts';
import { groupFailures } from '../../features/summary/index.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { RunCache } from './run-cache.ts';
import { type Catalogue, causeKey, type StoredRow, searchable, statusOf } from './search.ts';

/** Past this many characters, a search reads the rest of a run from disk each time. */
const MAX_TEXT_KEPT = 64_000_000;

export function readCatalogue(cache: RunCache, run: StoredRun): Catalogue<StoredRow> {
  const catalogue = cache.catalogues.get(run) ?? {
    rows: run.results().map((result) => rowOf(run, result)),
    recordOf: (row) => run.publishable(row),
    textOf: (row) => readText(cache, run, row),
  };
  cache.catalogues.set(run, catalogue);
  return catalogue;
}

function rowOf(run: StoredRun, result: Result): StoredRow {
  const { scenario, replicate, ending, turns, at } = result;
  const passed = passedOf(result);
  return {
    scenario,
    replicate,
    ending,
    turns,
    at,
    standing: statusOf(passed),
    tags: run.scenarios().get(scenario)?.scenario.tags ?? [],
    causes: passed === false ? groupFailures([result]).map(causeKey) : [],
    reason: explainVerdict(result)[0],
  };
}

/** Cached by offset, for the run that was searched last. Records are only appended, so the cache survives a run's growth. */
function readText(cache: RunCache, run: StoredRun, row: StoredRow): string {
  const texts = cache.memoize('texts', run.folder, () => ({ size: 0, byOffset: new Map<number, string>() }));
  const kept = texts.byOffset.get(row.at[0]);
  if (kept !== undefined) return kept;
  const text = searchable(run.publishable(row));
  if (texts.size < MAX_TEXT_KEPT) {
    texts.byOffset.set(row.at[0], text);
    texts.size += text.length;
  }
  return text;
}
