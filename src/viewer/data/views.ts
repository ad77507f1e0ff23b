import { findRoot } from '../../config/project-file.ts';
import { compareRuns, openBase } from '../../features/compare/index.ts';
import { hasStoredPolicy } from '../../features/policy/index.ts';
import { findResult } from '../../features/runs/index.ts';
import { besideReal } from '../../features/simulated-users/index.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { links, type OfRun } from '../links.ts';
import { createAgreementActions, createAgreementViews } from './agreement.ts';
import { findProject } from './ask-cli.ts';
import { listBases } from './bases.ts';
import { readCatalogue } from './catalogue.ts';
import { readFlip } from './comparison.ts';
import { readConversation } from './conversation.ts';
import { readGate } from './gate.ts';
import { readHistory } from './history.ts';
import { createRaterActions, createRaterViews } from './labelling.ts';
import { buildOverview, readUnfinished } from './overview.ts';
import { createPinActions } from './pin.ts';
import { previewPolicyMap, readPolicyMap, readRuleResults } from './policy.ts';
import { RunCache } from './run-cache.ts';
import { buildRunList, computeTrend, listRun } from './runs.ts';
import { type ConversationRow, type Filters, findNeighbours, findPage, findReplicates } from './search.ts';
import { readVersions, suggestVersions } from './versions.ts';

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
export interface OpenSubject {
  cache: RunCache;
  run?: string;
  base?: string;
  real?: string;
  /** The view to start on. */
  start: string;
}

/** Rejects a wrong name before anything is served or written. */
export function openSubject({ root = findRoot(), project, ...names }: ViewerSubject): OpenSubject {
  const opened = names.baseline === undefined ? undefined : openBase(names.baseline, root);
  const file = opened instanceof StoredRun ? undefined : opened?.file;
  const cache = new RunCache(root, file, project);
  const base = opened instanceof StoredRun ? opened.id : file && cache.nameBaseline(file);
  const real = names.real && cache.run(names.real).id;
  if (names.run === undefined && !base && !real) return { cache, start: '' };
  const run = cache.run(names.run ?? 'latest').id;
  const start = base ? links.comparison(run, base) : real ? links.realUsers(run, real) : links.run(run);
  return { cache, run, base, real, start };
}

/** The answers about one run, as an exported file stores them. */
export interface Snapshot extends Omit<OpenSubject, 'cache'> {
  /** By the view's name and its `queryText`. */
  answers: Record<string, unknown>;
  /** The rows of the conversations that are among the answers. */
  rows: ConversationRow[];
  leftOut?: string;
}

export type Views = ReturnType<typeof createViews>;

/** All that the page can ask. */
export function createViews({ cache, ...opened }: OpenSubject) {
  const catalogue = (run: string) => readCatalogue(cache, cache.run(run));
  /** The run may be named in any way: by its id, a prefix or `latest`. */
  const givenBase = (run: string) => (cache.run(run).id === opened.run ? opened.base : undefined);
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
    listing: ({ run }: OfRun) => listRun(cache.run(run)),
    overview: ({ run }: OfRun) => buildOverview(cache, cache.run(run), givenBase(run)),
    gate: ({ run }: OfRun) => readGate(cache, cache.run(run), givenBase(run)),
    unfinished: ({ run }: OfRun) => readUnfinished(cache.run(run)),
    conversations: ({ run, page, ...filters }: OfRun & Filters & { page?: string }) =>
      findPage(catalogue(run), filters, page),
    neighbours: ({ run, scenario, replicate, ...filters }: OfRun<'scenario' | 'replicate'> & Filters) =>
      findNeighbours(catalogue(run), filters, { scenario, replicate: Number(replicate) }),
    conversation: ({ run, scenario = '', replicate }: OfRun<'scenario' | 'replicate'>) =>
      readConversation(cache.run(run), findResult(cache.run(run), scenario, Number(replicate))),
    replicates: ({ run, scenario }: OfRun<'scenario'>) => findReplicates(catalogue(run), scenario),
    history: ({ run, scenario = '' }: OfRun<'scenario'>) => readHistory(cache, cache.run(run), scenario),
    bases: ({ run }: OfRun) => listBases(cache, cache.run(run), givenBase(run)),
    comparison,
    flip({ run, base = '', scenario }: OfRun<'base' | 'scenario'>) {
      const flip = comparison({ run, base }).flipped.find((candidate) => candidate.scenario === scenario);
      if (!flip) throw new InputError(`"${scenario}" did not flip between these two.`);
      return readFlip(flip, cache.base(base), cache.run(run));
    },
    realUsers: ({ run, real }: OfRun<'real'>) => besideReal(cache.run(run), cache.run(real)),
    versions: ({ run, others }: OfRun<'others'>) => readVersions(cache, cache.run(run), others),
    suggestedVersions: ({ run }: OfRun) => suggestVersions(cache, cache.run(run)),
    project: (_: object) => ({ exists: findProject(cache) !== undefined, hasPolicy: hasStoredPolicy(cache.root) }),
    policy: (_: object) => readPolicyMap(cache),
    ruleResults: ({ run }: OfRun) => ({
      results: readRuleResults(cache, cache.run(run)),
      preview: previewPolicyMap(cache.run(run)),
    }),
    ...createRaterViews(cache),
    ...createAgreementViews(cache),
  };
}

export type Actions = ReturnType<typeof createActions>;

/** All that the page can change. */
export function createActions({ cache }: OpenSubject) {
  return { ...createRaterActions(cache), ...createAgreementActions(cache), ...createPinActions(cache) };
}
