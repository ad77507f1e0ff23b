import { countOutcomes } from '../../features/compare/index.ts';
import { indexBy, listReasons } from '../../features/metrics/index.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { RunCache } from './run-cache.ts';
import { type Catalogue, causeKey, NOT_FINISHED, type StoredRow, searchable, statusOf } from './search.ts';

/** Past this many characters, a search reads the rest of a run from disk each time. */
const MAX_TEXT_KEPT = 64_000_000;

export function readCatalogue(cache: RunCache, run: StoredRun): Catalogue<StoredRow> {
  const catalogue = cache.catalogues.get(run) ?? {
    rows: listRows(run),
    recordOf: ({ result }) => result && run.publishable(result),
    textOf: ({ scenario, result }) => (result ? readText(cache, run, result) : searchable(scenario)),
  };
  cache.catalogues.set(run, catalogue);
  return catalogue;
}

/** One for each planned conversation, also those that have no result. */
export function listRows(run: StoredRun): StoredRow[] {
  const { planned, replicates, first_replicate: first = 0 } = run.manifest;
  const byScenario = indexBy(run.results(), ({ scenario }) => scenario);
  const numbers = run.results().length < planned ? Array.from({ length: replicates }, (_, at) => first + at) : [];
  return [...new Set([...run.scenarios().keys(), ...byScenario.keys()])].flatMap((scenario) => {
    const results = byScenario.get(scenario) ?? [];
    const entry = run.scenarios().get(scenario);
    const finished = new Set(results.map(({ replicate }) => replicate));
    const lacking = entry ? numbers.filter((replicate) => !finished.has(replicate)) : [];
    const tally = countOutcomes(results, results.length + lacking.length);
    const shared = { scenario, tally, tags: entry?.scenario.tags ?? [] };
    const unfinished = lacking.map(
      (replicate): StoredRow => ({
        ...shared,
        replicate,
        standing: 'unscored',
        ending: NOT_FINISHED,
        turns: 0,
        reasons: [],
      }),
    );
    return [...results.map((result) => rowOf(result, shared)), ...unfinished].sort((a, b) => a.replicate - b.replicate);
  });
}

function rowOf(result: Result, { tally, tags }: Pick<StoredRow, 'tally' | 'tags'>): StoredRow {
  const { scenario, replicate, ending, turns } = result;
  const reasons = listReasons(result).map(({ sentence, turn, group }) => ({
    sentence,
    turn,
    cause: group && causeKey(group),
  }));
  return { scenario, replicate, ending, turns, standing: statusOf(passedOf(result)), tags, tally, reasons, result };
}

/** Cached by offset, for the run that was searched last. Records are only appended, so the cache survives a run's growth. */
function readText(cache: RunCache, run: StoredRun, result: Result): string {
  const texts = cache.memoize('texts', run.folder, () => ({ size: 0, byOffset: new Map<number, string>() }));
  const kept = texts.byOffset.get(result.at[0]);
  if (kept !== undefined) return kept;
  const text = searchable(result.scenario, run.publishable(result));
  if (texts.size < MAX_TEXT_KEPT) {
    texts.byOffset.set(result.at[0], text);
    texts.size += text.length;
  }
  return text;
}
