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

/** Every pair of them is compared. */
export const MAX_VERSIONS = 10;

/** Several runs or baselines in one value. No file's name has a "/". */
export function splitNames(names: string): string[] {
  return names.split('/').filter(Boolean);
}

export const links = {
  runs: (suite?: string): string => link([], { suite }),
  run: (run: string): string => link(['runs', run]),
  conversations: (run: string, query: Filters & { page?: number } = {}): string =>
    link(['runs', run, 'conversations'], query),
  conversation: (run: string, { scenario, replicate }: RowPosition, query: Filters & { turn?: number } = {}): string =>
    link(['runs', run, 'conversations', scenario, replicate], query),
  scenario: (run: string, scenario: string): string => link(['runs', run, 'scenarios', scenario]),
  comparison: (run: string, base?: string, scenario?: string): string =>
    link(['runs', run, 'compare'], { base, scenario }),
  /** Without `others`, the page chooses them. */
  versions: (run: string, others?: string[]): string =>
    link(['runs', run, 'versions'], { with: others && (others.join('/') || '/') }),
  policy: (run: string, show?: string): string => link(['runs', run, 'policy'], { show }),
  labelling: (run: string): string => link(['runs', run, 'label']),
  questions: (run: string): string => link(['runs', run, 'rate']),
  disagreements: (run: string, criterion: string): string => link(['runs', run, 'settle', criterion]),
  queue: (run: string, criterion: string, item?: number): string => link(['runs', run, 'label', criterion], { item }),
  realUsers: (run: string, real?: string): string => link(['runs', run, 'users'], { real }),
};

/** The input of a view of one run. It is text, because it comes from a URL. */
export type OfRun<Name extends string = never> = Record<'run' | Name, string>;
