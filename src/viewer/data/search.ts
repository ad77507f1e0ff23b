// Finding conversations. The server runs this on a stored run, and an exported page on its snapshot.

import { indexBy, isFlaky } from '../../features/metrics/index.ts';
import type { Ending } from '../../record/ending.ts';
import { resultText } from '../../record/messages.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { shorten, sliceText } from '../../redact/cut.ts';
import type { Tally } from '../../stats/rate.ts';
import type { Result } from '../../store/result.ts';
import { argumentsText, findMatches, fold, parseTerms, type Term } from './terms.ts';

const PAGE_SIZE = 50;
export const MAX_REPLICATE_MARKS = 10;
const LEAD_IN = 40;
const EXCERPT = 160;

/** In place of the ending of a conversation that was planned and has no result. */
export const NOT_FINISHED = 'not_finished';

export type RowStatus = 'passed' | 'failed' | 'unscored';
export type Consistency = 'flaky' | 'never_passes' | 'always_passes';

export interface RowPosition {
  scenario: string;
  replicate: number;
}

export interface RowReason {
  sentence: string;
  turn?: number;
  /** Its failure group, as `causeKey` writes it. */
  cause?: string;
}

/** Of all a scenario's replicates in a run. */
export interface ScenarioTally extends Tally {
  unscored: number;
}

export interface ConversationRow extends RowPosition {
  standing: RowStatus;
  ending: Ending | typeof NOT_FINISHED;
  turns: number;
  tags: readonly string[];
  reasons: RowReason[];
  tally: ScenarioTally;
}

export type StoredRow = ConversationRow & { result?: Result };

/** As written in a URL. An empty filter matches everything. */
export type Filters = Partial<Record<'q' | 'standing' | 'ending' | 'tag' | 'cause' | 'consistency', string>>;

export interface Catalogue<Item extends ConversationRow = ConversationRow> {
  /** A scenario's replicates are neighbours. */
  rows: readonly Item[];
  /** Undefined for a conversation that was not finished. */
  recordOf(row: Item): ConversationRecord | undefined;
  /** `searchable` of its record. */
  textOf(row: Item): string;
}

/** A scenario's row, which shows its first matching conversation that failed, or else its first matching one. */
export interface ScenarioRow extends ConversationRow {
  /** The one that was filtered by, or else the most serious. */
  reason?: RowReason;
  /** Where the search matched, or else the user's first words. */
  excerpt: string;
  /** The first of those that match. */
  replicates: ReplicateMark[];
  matching: number;
}

export type ReplicateMark = Pick<ConversationRow, 'scenario' | 'replicate' | 'standing' | 'ending'>;

export interface ResultPage {
  rows: ScenarioRow[];
  page: number;
  pages: number;
  /** The index of the page's first row among the scenarios that match. */
  first: number;
  scenarios: number;
  /** Conversations. */
  matching: number;
  hasReplicates: boolean;
  /** Counts of the conversations that match the other filters. */
  standings: Record<RowStatus | 'all', number>;
  choices: Record<'ending' | 'tag' | 'cause' | 'consistency', string[]>;
}

export interface Neighbours {
  /** Counted from 1. It is 0 when the conversation does not match the filters. */
  position: number;
  matching: number;
  /** Of the list, where its scenario is. */
  page: number;
  previous?: RowPosition;
  next?: RowPosition;
}

export function statusOf(passed?: boolean | null): RowStatus {
  return passed ? 'passed' : passed === false ? 'failed' : 'unscored';
}

export function causeKey({ cause, name }: { cause: string; name: string }): string {
  return `${cause}:${name}`;
}

/** Undefined when fewer than two replicates are scored. */
function consistencyOf(tally: Tally): Consistency | undefined {
  if (tally.of < 2) return undefined;
  return isFlaky(tally) ? 'flaky' : tally.passed > 0 ? 'always_passes' : 'never_passes';
}

export function searchable(scenario: string, record?: ConversationRecord): string {
  const passages = listPassages(record);
  return fold([scenario, ...passages.map(({ text }) => text), passages.map(({ args }) => args).join('')].join('\n'));
}

export function findPage<Item extends ConversationRow>(
  catalogue: Catalogue<Item>,
  filters: Filters,
  asked = '',
): ResultPage {
  const found = matching(catalogue, { ...filters, standing: '' });
  const standings = { all: found.length, passed: 0, failed: 0, unscored: 0 };
  for (const { standing } of found) standings[standing]++;
  const rows = found.filter(({ standing }) => !filters.standing || standing === filters.standing);
  const groups = [...indexBy(rows, ({ scenario }) => scenario).values()];
  const pages = Math.max(1, Math.ceil(groups.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Number.parseInt(asked, 10) || 1));
  const first = (page - 1) * PAGE_SIZE;
  const choices = (pick: (row: ConversationRow) => readonly string[] | string): string[] =>
    [...new Set(catalogue.rows.flatMap(pick))].sort();
  const terms = parseTerms(filters.q);
  return {
    rows: groups.slice(first, first + PAGE_SIZE).flatMap((group) => {
      const shown = representativeOf(group);
      if (!shown) return [];
      return {
        ...publicRow(shown),
        reason: shown.reasons.find(({ cause }) => !filters.cause || cause === filters.cause),
        excerpt: findExcerpt(catalogue.recordOf(shown), terms),
        replicates: group.slice(0, MAX_REPLICATE_MARKS).map(markOf),
        matching: group.length,
      };
    }),
    page,
    pages,
    first,
    scenarios: groups.length,
    matching: rows.length,
    hasReplicates: catalogue.rows.some(({ tally }) => tally.of + tally.unscored > 1),
    standings,
    choices: {
      ending: choices(({ ending }) => ending),
      tag: choices(({ tags }) => tags),
      cause: choices(({ reasons }) => reasons.flatMap(({ cause }) => cause ?? [])),
      consistency: choices(({ tally }) => consistencyOf(tally) ?? []),
    },
  };
}

/** The conversation that stands for a scenario. */
export function representativeOf<Item extends ConversationRow>(rows: readonly Item[]): Item | undefined {
  const finished = rows.filter(({ ending }) => ending !== NOT_FINISHED);
  return finished.find(({ standing }) => standing === 'failed') ?? finished[0] ?? rows[0];
}

export function markOf({ scenario, replicate, standing, ending }: ConversationRow): ReplicateMark {
  return { scenario, replicate, standing, ending };
}

/** Without what only the server needs. */
export function publicRow({ result: _result, ...row }: StoredRow): ConversationRow {
  return row;
}

export function findReplicates({ rows }: Pick<Catalogue, 'rows'>, scenario: string): ConversationRow[] {
  return rows.filter((row) => row.scenario === scenario).map(publicRow);
}

export function findNeighbours<Item extends ConversationRow>(
  catalogue: Catalogue<Item>,
  filters: Filters,
  at: RowPosition,
): Neighbours {
  const found = matching(catalogue, filters);
  const rows = found.filter(({ ending }) => ending !== NOT_FINISHED);
  const index = rows.findIndex(({ scenario, replicate }) => scenario === at.scenario && replicate === at.replicate);
  const scenarios = [...new Set(found.map(({ scenario }) => scenario))];
  const positionOf = (row?: ConversationRow): RowPosition | undefined =>
    row && { scenario: row.scenario, replicate: row.replicate };
  return {
    position: index + 1,
    matching: rows.length,
    page: Math.floor(Math.max(0, scenarios.indexOf(at.scenario)) / PAGE_SIZE) + 1,
    previous: positionOf(rows[index - 1]),
    next: positionOf(rows[index + 1]),
  };
}

function matching<Item extends ConversationRow>(
  catalogue: Catalogue<Item>,
  { q, standing, ending, tag, cause, consistency }: Filters,
): Item[] {
  // `name: value` is searched for as plain text when no call in the run has an argument of that name.
  const patterns = parseTerms(q).map(({ written, argument }) =>
    argument && catalogue.rows.some((row) => catalogue.textOf(row).includes(argument.name))
      ? argument.pattern
      : written,
  );
  return catalogue.rows.filter((row) => {
    if ((standing && row.standing !== standing) || (ending && row.ending !== ending)) return false;
    if ((tag && !row.tags.includes(tag)) || (cause && !row.reasons.some((one) => one.cause === cause))) return false;
    if (consistency && consistencyOf(row.tally) !== consistency) return false;
    const text = patterns.length > 0 ? catalogue.textOf(row) : '';
    return patterns.every((pattern) => pattern.test(text));
  });
}

interface Passage {
  text: string;
  /** For a call, its `argumentsText`. */
  args?: string;
}

function listPassages(record?: ConversationRecord): Passage[] {
  const passages = (record?.events ?? []).flatMap((event): Passage | [] => {
    if (event.type !== 'tool') return event.type === 'user' || event.type === 'agent' ? { text: event.text } : [];
    const text = `${event.name}(${JSON.stringify(event.args)}) → ${resultText(event)}`;
    return { text, args: argumentsText(event.args) };
  });
  return record?.error ? [...passages, { text: record.error }] : passages;
}

function findExcerpt(record: ConversationRecord | undefined, terms: readonly Term[]): string {
  const passages = terms.length > 0 ? listPassages(record) : [];
  for (const term of terms) {
    const calls = passages.filter(({ args = '' }) => term.argument?.pattern.test(fold(args)));
    for (const { text } of [...calls, ...passages]) {
      const [at] = findMatches(text, [term])[0] ?? [];
      if (at !== undefined) return shorten(at > LEAD_IN ? `…${sliceText(text, at - LEAD_IN)}` : text, EXCERPT);
    }
  }
  return shorten(record?.events.find((event) => event.type === 'user')?.text ?? '', EXCERPT);
}
