import { verdictText } from '../features/compare/index.ts';
import { countOf } from '../format/numbers.ts';
import { conversationKey } from '../store/result.ts';
import { InputError } from '../util/errors.ts';
import { replaceFile } from '../util/files.ts';
import { checkOutputFile, type OutputKind } from '../util/output-file.ts';
import { readCatalogue } from './data/catalogue.ts';
import { readFlip } from './data/comparison.ts';
import { readConversation } from './data/conversation.ts';
import { computeTrend, type RunList } from './data/runs.ts';
import { type ConversationRow, publicRow, type RowPosition, type StoredRow } from './data/search.ts';
import { createViews, openSubject, type Snapshot, type ViewerSubject, type Views } from './data/views.ts';
import { type Query, queryText } from './links.ts';
import { renderPage } from './page.ts';

const MAX_CONVERSATIONS = 2000;
const MAX_FLIPS = 200;
const MAX_CHARACTERS = 20_000_000;
const PRIORITY = { failed: 0, unscored: 1, passed: 2, unfinished: 3 };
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
  /** Why the file's comparison has no verdict, when the runs do not pair. */
  notComparable?: string;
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
  const { report, gate } = keep('overview', { run }, await views.overview({ run }));
  // Loading a large project takes longer than the rest of the export, and can change no decision but a PASS.
  keep('gate', { run }, gate.isChecking ? await views.gate({ run }) : gate);
  keep('unfinished', { run }, views.unfinished({ run }));
  if (real) keep('realUsers', { run, real }, views.realUsers({ run, real }));
  const comparison = base ? keep('comparison', { run, base }, views.comparison({ run, base })) : undefined;
  const flips = comparison?.flipped ?? [];
  const notComparable =
    comparison?.comparable === false ? `${verdictText(comparison)}: ${comparison.reason}` : undefined;
  const [before, after] = [base && cache.base(base), cache.run(run)];
  let keptFlips = 0;
  for (const flip of flips.slice(0, MAX_FLIPS)) {
    if (!before || size > MAX_CHARACTERS / 2) break;
    keep('flip', { run, base, scenario: flip.scenario }, readFlip(flip, before, after));
    keptFlips++;
  }

  const { rows } = readCatalogue(cache, after);
  const kept = new Set<ConversationRow>();
  const examples = report.failureGroups.map(({ example }) => example);
  for (const row of byPriority(rows, examples).slice(0, MAX_CONVERSATIONS)) {
    if (size > MAX_CHARACTERS) break;
    const place = { run, scenario: row.scenario, replicate: String(row.replicate) };
    if (row.result) keep('conversation', place, readConversation(after, row.result));
    kept.add(row);
  }

  const partial = [
    kept.size < rows.length && `${countOf({ passed: kept.size, of: rows.length })} conversations, failures first`,
    keptFlips < flips.length && `${countOf({ passed: keptFlips, of: flips.length })} flipped pairs, losses first`,
  ].filter(Boolean);
  const leftOut =
    partial.length > 0 ? `This file has ${partial.join(', and ')}. Its figures are of the whole run.` : undefined;
  const keptRows = rows.filter((row) => kept.has(row));
  replaceFile(out, renderPage({ run, base, real, start, answers, rows: keptRows.map(publicRow), leftOut }));
  return { out, runId: run, conversations: keptRows.filter(({ result }) => result).length, leftOut, notComparable };
}

/** The examples that the overview links to, then failures, then the unscored, then passes, then the unfinished. */
function byPriority(rows: readonly StoredRow[], examples: readonly RowPosition[]): StoredRow[] {
  const linked = new Set(examples.map(conversationKey));
  const rank = (row: StoredRow): number =>
    linked.has(conversationKey(row)) ? -1 : PRIORITY[row.result ? row.standing : 'unfinished'];
  return rows.toSorted((a, b) => rank(a) - rank(b));
}
