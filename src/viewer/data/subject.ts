import { basename } from 'node:path';
import { findRoot } from '../../config/project-file.ts';
import { openBase } from '../../features/compare/choose.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { links } from '../links.ts';
import { RunCache } from './run-cache.ts';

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
