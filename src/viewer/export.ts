import { reportOnResult } from '../features/runs/index.ts';
import { countOf } from '../format/numbers.ts';
import { conversationKey } from '../store/result.ts';
import { InputError } from '../util/errors.ts';
import { replaceFile } from '../util/files.ts';
import { checkOutputFile, type OutputKind } from '../util/output-file.ts';
import { readCatalogue } from './data/catalogue.ts';
import { readFlip } from './data/comparison.ts';
import { computeTrend, type RunList } from './data/runs.ts';
import type { ConversationRow, RowPosition } from './data/search.ts';
import { createViews, openSubject, type Snapshot, type ViewerSubject, type Views } from './data/views.ts';
import { type Query, queryText } from './links.ts';
import { renderPage } from './page.ts';

const MAX_CONVERSATIONS = 2000;
const MAX_FLIPS = 200;
const MAX_CHARACTERS = 20_000_000;
const PRIORITY = { failed: 0, unscored: 1, passed: 2 };
const PAGE: OutputKind = {
  name: 'a page',
  start: /^<!doctype html>.*require-trusted-types-for.*<title>Sparring<\/title>/s,
};

export interface ViewerExport {
  out: string;
  runId: string;
  /** The transcripts in the file. Its figures are of the whole run. */
  conversations: number;
  leftOut?: string;
}

/** Writes the views of one run as a page that needs no server and no network. */
export async function exportViewer(out: string, subject: ViewerSubject = {}): Promise<ViewerExport> {
  if (!/\.html?$/i.test(out)) throw new InputError(`The viewer is written as a web page. End "${out}" in .html.`);
  checkOutputFile(out, PAGE);
  const opened = openSubject({ ...subject, run: subject.run ?? 'latest' });
  const { cache, run = '', base, real, start } = opened;
  const views = createViews(opened);
  const answers: Snapshot['answers'] = {};
  let size = 0;
  function keep<Answer>(name: keyof Views, input: Query, answer: Answer): Answer {
    answers[name + queryText(input)] = answer;
    size += JSON.stringify(answer).length;
    return answer;
  }

  const listing = keep('listing', { run }, views.listing({ run }));
  const list: RunList = { project: views.runs({}).project, runs: [listing], baselines: [], unreadable: [] };
  keep('runs', {}, list);
  keep('trend', { suite: listing.suiteDigest }, await computeTrend(cache, list.runs, listing.suiteDigest));
  const { report } = keep('overview', { run }, await views.overview({ run }));
  if (real) keep('realUsers', { run, real }, views.realUsers({ run, real }));
  const flips = base ? keep('comparison', { run, base }, views.comparison({ run, base })).flipped : [];
  const [before, after] = [base && cache.base(base), cache.run(run)];
  let keptFlips = 0;
  for (const flip of flips.slice(0, MAX_FLIPS)) {
    if (!before || size > MAX_CHARACTERS / 2) break;
    keep('flip', { run, base, scenario: flip.scenario }, readFlip(flip, before, after));
    keptFlips++;
  }

  const { rows } = readCatalogue(cache, after);
  const results = new Map(after.results().map((result) => [conversationKey(result), result]));
  const kept = new Set<ConversationRow>();
  const examples = report.failureGroups.map(({ example }) => example);
  for (const row of byPriority(rows, examples).slice(0, MAX_CONVERSATIONS)) {
    const result = results.get(conversationKey(row));
    if (!result || size > MAX_CHARACTERS) break;
    const place = { run, scenario: row.scenario, replicate: String(row.replicate) };
    keep('conversation', place, reportOnResult(after, result));
    kept.add(row);
  }

  const partial = [
    kept.size < rows.length && `${countOf({ passed: kept.size, of: rows.length })} conversations, failures first`,
    keptFlips < flips.length && `${countOf({ passed: keptFlips, of: flips.length })} flipped pairs, losses first`,
  ].filter(Boolean);
  const leftOut =
    partial.length > 0 ? `This file has ${partial.join(', and ')}. Its figures are of the whole run.` : undefined;
  replaceFile(out, renderPage({ run, base, real, start, answers, rows: rows.filter((row) => kept.has(row)), leftOut }));
  return { out, runId: run, conversations: kept.size, leftOut };
}

/** The examples that the overview links to, then failures, then the unscored, then passes. */
function byPriority(rows: readonly ConversationRow[], examples: readonly RowPosition[]): ConversationRow[] {
  const linked = new Set(examples.map(conversationKey));
  const rank = (row: ConversationRow): number => (linked.has(conversationKey(row)) ? -1 : PRIORITY[row.standing]);
  return rows.toSorted((a, b) => rank(a) - rank(b));
}
