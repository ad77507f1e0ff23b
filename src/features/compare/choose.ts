import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findRoot } from '../../config/project-file.ts';
import { readBaseline } from '../../store/baseline.ts';
import { listRuns, openRun } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { shellWord } from '../../util/text.ts';
import type { Comparable } from './side.ts';

/** `name` is a baseline file, from the current folder or the project's, or else names a run. */
export function openBase(name: string, root: string = findRoot()): Comparable {
  const file = [name, join(root, name)].find((path) => existsSync(path) && statSync(path).isFile());
  if (file) return readBaseline(file === name ? name : relative(process.cwd(), file));
  if (!/[./\\]/.test(name)) return openRun(name, root);
  throw new InputError({
    file: name,
    message: `There is no such baseline. Save one with: sparring run --save-baseline ${shellWord(name)}`,
  });
}

/** Newest first. Runs that were selected by outcome, and logs with no scenarios, are passed over. */
export function* comparableRuns(root: string): Generator<StoredRun> {
  for (const run of listRuns(root)) if (!run.manifest.selection?.by_outcome && run.scenarios().size > 0) yield run;
}

/** The older one first. */
export function lastTwoRuns(root: string = findRoot()): [StoredRun, StoredRun] {
  const [candidate, base] = comparableRuns(root);
  if (base && candidate) return [base, candidate];
  throw new InputError(
    `A comparison takes two runs, and ${root} has ${candidate ? 'one' : 'none'}. Make one with: sparring run`,
  );
}
