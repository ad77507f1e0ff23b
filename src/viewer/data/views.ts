import { basename } from 'node:path';
import { findRoot } from '../../config/project-file.ts';
import { openBase } from '../../features/compare/choose.ts';
import type { Comparison } from '../../features/compare/compare.ts';
import { type ConversationReport, reportOnConversation } from '../../features/runs/conversation.ts';
import { listingOf, type RunListing } from '../../features/runs/list.ts';
import { besideReal, type RealTrafficComparison } from '../../features/simulated-users/conversation-stats.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { links } from '../links.ts';
import { readCatalogue } from './catalogue.ts';
import { comparisonOn, type FlipView, flipNamed, flipViewOf } from './comparison.ts';
import { type Queue, questionsOn, queueOf, type RatingQuestion } from './labelling.ts';
import { buildOverview, type Overview } from './overview.ts';
import { RunCache } from './run-cache.ts';
import { buildRunList, type RunList, type TrendPoint, trendOf } from './runs.ts';
import { type Filters, type Neighbours, neighboursOf, pageOf, type ResultPage, type Row } from './search.ts';

type OfRun<Name extends string = never> = Record<'run' | Name, string>;

/** All that the page can ask. Inputs are text, because they travel in a URL. */
export interface Views {
  /** Changes whenever another answer might. */
  stamp(input: object): string;
  runs(input: object): RunList;
  trend(input: { suite: string }): Promise<TrendPoint[]>;
  listing(input: OfRun): RunListing;
  overview(input: OfRun): Promise<Overview>;
  conversations(input: OfRun & Filters & { page?: string }): ResultPage;
  neighbours(input: OfRun<'scenario' | 'replicate'> & Filters): Neighbours;
  conversation(input: OfRun<'scenario' | 'replicate'>): ConversationReport;
  comparison(input: OfRun<'base'>): Comparison;
  flip(input: OfRun<'base' | 'scenario'>): FlipView;
  shape(input: OfRun<'real'>): RealTrafficComparison;
  questions(input: OfRun<'rater'>): Promise<RatingQuestion[]>;
  queue(input: OfRun<'criterion' | 'rater'>): Queue;
}

/** The answers about one run, as an exported file holds them. */
export interface Snapshot extends Omit<Opened, 'cache'> {
  /** By the view's name and its `queryText`. */
  answers: Record<string, unknown>;
  /** Of the conversations that are among the answers. */
  rows: Row[];
  leftOut?: string;
}

export function createViews({ cache, ...opened }: Opened): Views {
  return {
    stamp: () => cache.stamp(),
    runs: () => buildRunList(cache),
    trend: ({ suite }) => trendOf(cache, buildRunList(cache).runs, suite),
    listing: ({ run }) => listingOf(cache.run(run)),
    overview: ({ run }) => buildOverview(cache, cache.run(run), run === opened.run ? opened.base : undefined),
    conversations: ({ run, page, ...filters }) => pageOf(readCatalogue(cache.run(run)), filters, page),
    neighbours: ({ run, scenario, replicate, ...filters }) =>
      neighboursOf(readCatalogue(cache.run(run)), filters, { scenario, replicate: Number(replicate) }),
    conversation: ({ run, scenario = '', replicate }) =>
      reportOnConversation(cache.run(run), scenario, Number(replicate)),
    comparison: ({ run, base = '' }) => comparisonOn(cache, base, run),
    flip: ({ run, base = '', scenario }) =>
      flipViewOf(flipNamed(comparisonOn(cache, base, run), scenario), cache.base(base), cache.run(run)),
    shape: ({ run, real }) => besideReal(cache.run(run), cache.run(real)),
    questions: ({ run, rater = '' }) => questionsOn(cache.run(run), rater),
    queue: ({ run, criterion = '', rater = '' }) => queueOf(cache.run(run), criterion, rater),
  };
}

/** What to look at. Runs are named by an id, a unique prefix of one, or `latest`. */
export interface ViewerSubject {
  /** The project's folder. By default the nearest. */
  root?: string;
  /** What the gate holds a run against: a project file or its folder. By default the one in `root`. */
  project?: string;
  run?: string;
  /** A run or a baseline file to compare with. */
  baseline?: string;
  /** A run of real conversations to set the simulated users beside. */
  real?: string;
}

/** The same, by the names that the views take. */
export interface Opened {
  cache: RunCache;
  run?: string;
  base?: string;
  real?: string;
  /** The view to start on. */
  start: string;
}

/** Refuses a name that is wrong before anything is served or written. */
export function openSubject({ root = findRoot(), project, ...names }: ViewerSubject): Opened {
  const opened = names.baseline === undefined ? undefined : openBase(names.baseline, root);
  const file = opened instanceof StoredRun ? undefined : opened?.file;
  const base = opened instanceof StoredRun ? opened.id : file && basename(file);
  const cache = new RunCache(root, file, project);
  const real = names.real && cache.run(names.real).id;
  if (names.run === undefined && !base && !real) return { cache, start: '' };
  const run = cache.run(names.run ?? 'latest').id;
  const start = base ? links.comparison(run, base) : real ? links.shape(run, real) : links.run(run);
  return { cache, run, base, real, start };
}
