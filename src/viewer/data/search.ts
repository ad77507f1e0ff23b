// Finding conversations. The server runs this on a stored run, and an exported page on its snapshot.

import type { Ending } from '../../record/ending.ts';
import { resultText } from '../../record/messages.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { shorten, sliceText } from '../../redact/cut.ts';
import type { Result } from '../../store/result.ts';

const PAGE_SIZE = 50;
const LEAD_IN = 40;
const EXCERPT = 160;

export type RowStatus = 'passed' | 'failed' | 'unscored';

export interface RowPosition {
  scenario: string;
  replicate: number;
}

export interface ConversationRow extends RowPosition {
  standing: RowStatus;
  ending: Ending;
  turns: number;
  tags: readonly string[];
  /** The failure groups that it is in, as `causeKey` writes them. */
  causes: string[];
  reason?: string;
}

export type StoredRow = ConversationRow & Pick<Result, 'at'>;

/** As written in a URL. An empty filter matches everything. */
export type Filters = Partial<Record<'q' | 'standing' | 'ending' | 'tag' | 'cause', string>>;

export interface Catalogue<Item extends ConversationRow = ConversationRow> {
  rows: readonly Item[];
  recordOf(row: Item): ConversationRecord;
  /** `searchable` of its record. */
  textOf(row: Item): string;
}

export interface ResultPage {
  /** `excerpt` is where the search matched, or else the user's first words. */
  rows: (ConversationRow & { excerpt: string })[];
  page: number;
  pages: number;
  /** The index of the page's first row among the rows that match. */
  first: number;
  matching: number;
  /** Counts of the rows that match the other filters. */
  standings: Record<RowStatus | 'all', number>;
  choices: Record<'ending' | 'tag' | 'cause', string[]>;
}

export interface Neighbours {
  /** Counted from 1. It is 0 when the conversation does not match the filters. */
  position: number;
  matching: number;
  previous?: RowPosition;
  next?: RowPosition;
}

export function statusOf(passed?: boolean | null): RowStatus {
  return passed ? 'passed' : passed === false ? 'failed' : 'unscored';
}

export function causeKey({ cause, name }: { cause: string; name: string }): string {
  return `${cause}:${name}`;
}

export function searchable(record: ConversationRecord): string {
  return [record.scenario, ...listPassages(record)].join('\n').toLowerCase();
}

/** Words, and phrases in double quotes. A conversation must contain them all. */
export function parseTerms(query = ''): string[] {
  return [...query.toLowerCase().matchAll(/"([^"]+)"|[^\s"]+/g)].map(([word, phrase]) => phrase ?? word);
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
  const pages = Math.max(1, Math.ceil(rows.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Number.parseInt(asked, 10) || 1));
  const first = (page - 1) * PAGE_SIZE;
  const choices = (pick: (row: ConversationRow) => readonly string[]): string[] =>
    [...new Set(catalogue.rows.flatMap(pick))].sort();
  return {
    rows: rows.slice(first, first + PAGE_SIZE).map((row) => ({
      ...row,
      excerpt: findExcerpt(catalogue.recordOf(row), parseTerms(filters.q)),
    })),
    page,
    pages,
    first,
    matching: rows.length,
    standings,
    choices: {
      ending: choices(({ ending }) => [ending]),
      tag: choices(({ tags }) => tags),
      cause: choices(({ causes }) => causes),
    },
  };
}

export function findNeighbours<Item extends ConversationRow>(
  catalogue: Catalogue<Item>,
  filters: Filters,
  at: RowPosition,
): Neighbours {
  const rows = matching(catalogue, filters);
  const index = rows.findIndex(({ scenario, replicate }) => scenario === at.scenario && replicate === at.replicate);
  const positionOf = (row?: ConversationRow): RowPosition | undefined =>
    row && { scenario: row.scenario, replicate: row.replicate };
  return {
    position: index + 1,
    matching: rows.length,
    previous: positionOf(rows[index - 1]),
    next: positionOf(rows[index + 1]),
  };
}

function matching<Item extends ConversationRow>(
  catalogue: Catalogue<Item>,
  { q, standing, ending, tag, cause }: Filters,
): Item[] {
  const terms = parseTerms(q);
  return catalogue.rows.filter((row) => {
    if ((standing && row.standing !== standing) || (ending && row.ending !== ending)) return false;
    if ((tag && !row.tags.includes(tag)) || (cause && !row.causes.includes(cause))) return false;
    const text = terms.length > 0 ? catalogue.textOf(row) : '';
    return terms.every((term) => text.includes(term));
  });
}

function listPassages({ events, error }: ConversationRecord): string[] {
  const passages = events.flatMap((event) => {
    if (event.type === 'tool') return `${event.name}(${JSON.stringify(event.args)}) → ${resultText(event)}`;
    return event.type === 'user' || event.type === 'agent' ? event.text : [];
  });
  return error ? [...passages, error] : passages;
}

function findExcerpt(record: ConversationRecord, terms: readonly string[]): string {
  for (const term of terms) {
    for (const passage of listPassages(record)) {
      const at = passage.toLowerCase().indexOf(term);
      if (at >= 0) return shorten(at > LEAD_IN ? `…${sliceText(passage, at - LEAD_IN)}` : passage, EXCERPT);
    }
  }
  return shorten(record.events.find((event) => event.type === 'user')?.text ?? '', EXCERPT);
}
