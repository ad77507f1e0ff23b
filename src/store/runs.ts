import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { findRoot, STORE_FOLDER } from '../config/project-file.ts';
import { InputError } from '../util/errors.ts';
import { RUN_FILES } from './manifest.ts';
import { StoredRun } from './stored-run.ts';

export function runsFolder(root: string): string {
  return join(root, STORE_FOLDER, 'runs');
}

/** Newest first: an id starts with the time. */
function runIds(root: string): string[] {
  const folder = runsFolder(root);
  if (!existsSync(folder)) return [];
  const ids = readdirSync(folder).filter((id) => existsSync(join(folder, id, RUN_FILES.manifest)));
  return ids.sort().reverse();
}

export interface ListOptions {
  /** Also the runs that commands such as `noise` made for their own use. */
  all?: boolean;
  /** Told of each run that is skipped because it is damaged or of a newer version. */
  onUnreadable?(error: InputError): void;
}

/** Newest first. An unreadable run is skipped, but never silently if another would then seem the latest. */
export function* listRuns(root: string = findRoot(), { all, onUnreadable }: ListOptions = {}): Generator<StoredRun> {
  let isLatest = true;
  for (const id of runIds(root)) {
    let run: StoredRun;
    try {
      run = new StoredRun(join(runsFolder(root), id));
    } catch (error) {
      if (!(error instanceof InputError) || (isLatest && !onUnreadable)) throw error;
      onUnreadable?.(error);
      continue;
    }
    if (run.manifest.purpose && !all) continue;
    isLatest = false;
    yield run;
  }
}

/** `name` is a run's id, a unique prefix of one, or `latest`. */
export function openRun(name = 'latest', root: string = findRoot()): StoredRun {
  if (name === 'latest') {
    for (const run of listRuns(root)) return run;
    throw new InputError(`There are no runs in ${root} yet. Make one with: sparring run`);
  }
  const [id, ...others] = runIds(root).filter((candidate) => candidate.startsWith(name));
  if (id === undefined) throw new InputError(`No run's id starts with "${name}". See: sparring runs list`);
  if (others.length > 0) {
    const examples = [id, ...others].slice(0, 3).join(', ');
    throw new InputError(`${others.length + 1} runs start with "${name}", such as ${examples}. Give more of the id.`);
  }
  return new StoredRun(join(runsFolder(root), id));
}
