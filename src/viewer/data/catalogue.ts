import { explainVerdict } from '../../features/metrics/explain.ts';
import { groupFailures } from '../../features/summary/failures.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { type Catalogue, causeKey, type Row, searchable } from './search.ts';

/** Past this many characters, a search reads the rest of a run from disk each time. */
const MAX_TEXT_KEPT = 64_000_000;

export interface StoredRow extends Row {
  at: Result['at'];
}

const catalogues = new WeakMap<StoredRun, Catalogue<StoredRow>>();
/** Of the run that was searched last, by offset. Records are only ever added, so this outlives a run's growth. */
let texts = { folder: '', size: 0, byOffset: new Map<number, string>() };

export function readCatalogue(run: StoredRun): Catalogue<StoredRow> {
  const catalogue = catalogues.get(run) ?? {
    rows: run.results().map((result) => rowOf(run, result)),
    recordOf: (row) => run.publishable(row),
    textOf: (row) => textOf(run, row),
  };
  catalogues.set(run, catalogue);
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
    standing: passed === null ? 'unscored' : passed ? 'passed' : 'failed',
    tags: run.scenarios().get(scenario)?.scenario.tags ?? [],
    causes: passed === false ? groupFailures([result]).map(causeKey) : [],
    reason: explainVerdict(result)[0],
  };
}

function textOf(run: StoredRun, row: StoredRow): string {
  if (texts.folder !== run.folder) texts = { folder: run.folder, size: 0, byOffset: new Map() };
  const kept = texts.byOffset.get(row.at[0]);
  if (kept !== undefined) return kept;
  const text = searchable(run.publishable(row));
  if (texts.size < MAX_TEXT_KEPT) {
    texts.byOffset.set(row.at[0], text);
    texts.size += text.length;
  }
  return text;
}
