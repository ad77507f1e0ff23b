// The URL of every view. URLs are fragments, so that they also work in an exported file.
import type { Filters, RowPosition } from './data/search.ts';

export type Query = Record<string, string | number | undefined>;

/** Sorted and without empty values, so that equal queries give the same text. */
export function queryText(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const params = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
  params.sort();
  return params.size > 0 ? `?${params}` : '';
}

function link(path: readonly (string | number)[], query: Query = {}): string {
  return `#/${path.map((part) => encodeURIComponent(String(part).toWellFormed())).join('/')}${queryText(query)}`;
}

export const links = {
  runs: (suite?: string): string => link([], { suite }),
  run: (run: string): string => link(['runs', run]),
  conversations: (run: string, query: Filters & { page?: number } = {}): string =>
    link(['runs', run, 'conversations'], query),
  conversation: (run: string, { scenario, replicate }: RowPosition, query: Filters & { turn?: number } = {}): string =>
    link(['runs', run, 'conversations', scenario, replicate], query),
  comparison: (run: string, base?: string, scenario?: string): string =>
    link(['runs', run, 'compare'], { base, scenario }),
  labelling: (run: string): string => link(['runs', run, 'label']),
  questions: (run: string): string => link(['runs', run, 'rate']),
  disagreements: (run: string, criterion: string): string => link(['runs', run, 'settle', criterion]),
  queue: (run: string, criterion: string, item?: number): string => link(['runs', run, 'label', criterion], { item }),
  realUsers: (run: string, real?: string): string => link(['runs', run, 'users'], { real }),
};
