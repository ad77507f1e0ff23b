import type { Comparison } from '../../features/compare/compare.ts';
import { type ConversationReport, reportOnConversation } from '../../features/runs/conversation.ts';
import { listingOf, type RunListing } from '../../features/runs/list.ts';
import { type BesideReal, besideReal } from '../../features/simulated-users/conversation-stats.ts';
import { catalogueOf } from './catalogue.ts';
import { comparisonOn, type FlipView, flipNamed, flipViewOf } from './comparison.ts';
import { type Question, type Queue, questionsOn, queueOf } from './labelling.ts';
import { type Overview, overviewOf } from './overview.ts';
import { type RunList, runListOf, type TrendPoint, trendOf } from './runs.ts';
import { type ConversationPage, type Filters, type Neighbours, neighboursOf, pageOf, type Row } from './search.ts';
import type { Opened } from './subject.ts';

type OfRun<Name extends string = never> = Record<'run' | Name, string>;

/** All that the page can ask. Inputs are text, because they travel in a URL. */
export interface Views {
  /** Changes whenever another answer might. */
  stamp(input: object): string;
  runs(input: object): RunList;
  trend(input: { suite: string }): Promise<TrendPoint[]>;
  listing(input: OfRun): RunListing;
  overview(input: OfRun): Promise<Overview>;
  conversations(input: OfRun & Filters & { page?: string }): ConversationPage;
  neighbours(input: OfRun<'scenario' | 'replicate'> & Filters): Neighbours;
  conversation(input: OfRun<'scenario' | 'replicate'>): ConversationReport;
  comparison(input: OfRun<'base'>): Comparison;
  flip(input: OfRun<'base' | 'scenario'>): FlipView;
  shape(input: OfRun<'real'>): BesideReal;
  questions(input: OfRun<'rater'>): Promise<Question[]>;
  queue(input: OfRun<'criterion' | 'rater'>): Queue;
}

/** The answers about one run, as an exported file holds them. */
export interface Snapshot extends Omit<Opened, 'shelf'> {
  /** By the view's name and its `queryText`. */
  answers: Record<string, unknown>;
  /** Of the conversations that are among the answers. */
  rows: Row[];
  leftOut?: string;
}

export function viewsOf({ shelf, ...opened }: Opened): Views {
  return {
    stamp: () => shelf.stamp(),
    runs: () => runListOf(shelf),
    trend: ({ suite }) => trendOf(shelf, runListOf(shelf).runs, suite),
    listing: ({ run }) => listingOf(shelf.run(run)),
    overview: ({ run }) => overviewOf(shelf, shelf.run(run), run === opened.run ? opened.base : undefined),
    conversations: ({ run, page, ...filters }) => pageOf(catalogueOf(shelf.run(run)), filters, page),
    neighbours: ({ run, scenario, replicate, ...filters }) =>
      neighboursOf(catalogueOf(shelf.run(run)), filters, { scenario, replicate: Number(replicate) }),
    conversation: ({ run, scenario = '', replicate }) =>
      reportOnConversation(shelf.run(run), scenario, Number(replicate)),
    comparison: ({ run, base = '' }) => comparisonOn(shelf, base, run),
    flip: ({ run, base = '', scenario }) =>
      flipViewOf(flipNamed(comparisonOn(shelf, base, run), scenario), shelf.base(base), shelf.run(run)),
    shape: ({ run, real }) => besideReal(shelf.run(run), shelf.run(real)),
    questions: ({ run, rater = '' }) => questionsOn(shelf.run(run), rater),
    queue: ({ run, criterion = '', rater = '' }) => queueOf(shelf.run(run), criterion, rater),
  };
}
