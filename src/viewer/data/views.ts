import { basename } from 'node:path';
import { findRoot } from '../../config/project-file.ts';
import { compareRuns, openBase } from '../../features/compare/index.ts';
import { reportOnConversation, toListing } from '../../features/runs/index.ts';
import { besideReal } from '../../features/simulated-users/index.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { links } from '../links.ts';
import { createAgreementViews, createLabelActions } from './agreement.ts';
import { readCatalogue } from './catalogue.ts';
import { readFlip } from './comparison.ts';
import { createRaterViews } from './labelling.ts';
import { buildOverview } from './overview.ts';
import { RunCache } from './run-cache.ts';
import { buildRunList, computeTrend } from './runs.ts';
import { type ConversationRow, type Filters, findNeighbours, findPage } from './search.ts';

/** What to look at. Runs are named by an id, a unique prefix of one, or `latest`. */
export interface ViewerSubject {
  /** The project's folder. By default the nearest. */
  root?: string;
  /** What the gate checks a run against: a project file or its folder. By default the one in `root`. */
  project?: string;
  run?: string;
  /** A run or a baseline file to compare with. */
  baseline?: string;
  /** A run of real conversations to compare the simulated users with. */
  real?: string;
}

/** The subject, with its runs resolved to ids. */
export interface Opened {
  cache: RunCache;
  run?: string;
  base?: string;
  real?: string;
  /** The view to start on. */
  start: string;
}

/** Rejects a wrong name before anything is served or written. */
export function openSubject({ root = findRoot(), project, ...names }: ViewerSubject): Opened {
  const opened = names.baseline === undefined ? undefined : openBase(names.baseline, root);
  const file = opened instanceof StoredRun ? undefined : opened?.file;
  const base = opened instanceof StoredRun ? opened.id : file && basename(file);
  const cache = new RunCache(root, file, project);
  const real = names.real && cache.run(names.real).id;
  if (names.run === undefined && !base && !real) return { cache, start: '' };
  const run = cache.run(names.run ?? 'latest').id;
  const start = base ? links.comparison(run, base) : real ? links.realUsers(run, real) : links.run(run);
  return { cache, run, base, real, start };
}

/** The answers about one run, as an exported file stores them. */
export interface Snapshot extends Omit<Opened, 'cache'> {
  /** By the view's name and its `queryText`. */
  answers: Record<string, unknown>;
  /** The rows of the conversations that are among the answers. */
  rows: ConversationRow[];
  leftOut?: string;
}

export type Views = ReturnType<typeof createViews>;

type OfRun<Name extends string = never> = Record<'run' | Name, string>;

/** All that the page can ask. Inputs are text, because they come from a URL. */
export function createViews({ cache, ...opened }: Opened) {
  const catalogue = (run: string) => readCatalogue(cache, cache.run(run));
  /** Cached, because every flipped scenario that is opened needs it again. */
  const comparison = ({ run, base = '' }: OfRun<'base'>) =>
    cache.memoize('comparison', JSON.stringify([cache.stamp(), base, run]), () =>
      compareRuns(cache.base(base), cache.run(run)),
    );
  return {
    /** Changes whenever another answer might. */
    stamp: (_: object) => cache.stamp(),
    runs: (_: object) => buildRunList(cache),
    trend: ({ suite }: { suite: string }) => computeTrend(cache, buildRunList(cache).runs, suite),
    listing: ({ run }: OfRun) => toListing(cache.run(run)),
    overview: ({ run }: OfRun) => buildOverview(cache, cache.run(run), run === opened.run ? opened.base : undefined),
    conversations: ({ run, page, ...filters }: OfRun & Filters & { page?: string }) =>
      findPage(catalogue(run), filters, page),
    neighbours: ({ run, scenario, replicate, ...filters }: OfRun<'scenario' | 'replicate'> & Filters) =>
      findNeighbours(catalogue(run), filters, { scenario, replicate: Number(replicate) }),
    conversation: ({ run, scenario = '', replicate }: OfRun<'scenario' | 'replicate'>) =>
      reportOnConversation(cache.run(run), scenario, Number(replicate)),
    comparison,
    flip({ run, base = '', scenario }: OfRun<'base' | 'scenario'>) {
      const flip = comparison({ run, base }).flipped.find((candidate) => candidate.scenario === scenario);
      if (!flip) throw new InputError(`"${scenario}" did not flip between these two.`);
      return readFlip(flip, cache.base(base), cache.run(run));
    },
    realUsers: ({ run, real }: OfRun<'real'>) => besideReal(cache.run(run), cache.run(real)),
    ...createRaterViews(cache),
    ...createAgreementViews(cache),
  };
}

export type Actions = ReturnType<typeof createActions>;

/** All that the page can change. */
export function createActions({ cache }: Opened) {
  return { ...createLabelActions(cache) };
}
