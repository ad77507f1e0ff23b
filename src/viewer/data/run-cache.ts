import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { RELEASE_FILES } from '../../config/project-file.ts';
import type { Comparable } from '../../features/compare/index.ts';
import { NOISE_FOLDER } from '../../features/noise/index.ts';
import { readBaseline } from '../../store/baseline.ts';
import { isLocked } from '../../store/lock.ts';
import { RUN_FILES } from '../../store/manifest.ts';
import { openRun, runsFolder } from '../../store/runs.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import type { Catalogue, StoredRow } from './search.ts';

const MAX_OPEN_RUNS = 4;
const BASELINES = 'baselines';
/** The files that views read, apart from the runs. */
const SHARED_FILES = [...RELEASE_FILES, NOISE_FOLDER, BASELINES, 'labels', 'labels/samples'];

/** A project's runs and baselines. A name from a request is looked up in a listing, and never used as a path. */
export class RunCache {
  readonly root: string;
  readonly projectFile: string | undefined;
  readonly #baselineFile: string | undefined;
  readonly #open = new Map<string, { stamp: string; run: StoredRun }>();
  readonly #derived = new Map<string, { stamp: string; value: unknown }>();
  /** The stamp that each watched file had when it was last looked at. */
  readonly #watched = new Map<string, string>();
  #edits = 0;
  /** Each lives as long as its parsed run does. */
  readonly catalogues = new WeakMap<StoredRun, Catalogue<StoredRow>>();

  /** The files were named on the command line. `baselineFile` may lie anywhere. */
  constructor(root: string, baselineFile?: string, projectFile?: string) {
    this.root = root;
    this.projectFile = projectFile;
    this.#baselineFile = baselineFile && resolve(baselineFile);
    this.watch(this.#baselineFile ? [this.#baselineFile] : []);
  }

  /** Newest first. */
  runIds(): string[] {
    const folder = runsFolder(this.root);
    return namesIn(folder)
      .filter((id) => existsSync(join(folder, id, RUN_FILES.manifest)))
      .reverse();
  }

  /** Parsed once, until its files change. */
  run(name: string): StoredRun {
    const id = this.#open.has(name) ? name : basename(openRun(name, this.root).folder);
    const stamp = this.stampOf(id);
    const kept = this.#open.get(id);
    const run = kept?.stamp === stamp ? kept.run : openRun(id, this.root);
    this.#open.delete(id);
    this.#open.set(id, { stamp, run });
    for (const oldest of [...this.#open.keys()].slice(0, -MAX_OPEN_RUNS)) this.#open.delete(oldest);
    return run;
  }

  /** Keeps one computed value under each name, until it is asked for with another stamp. */
  memoize<Value>(name: string, stamp: string, compute: () => Value): Value {
    if (this.#derived.get(name)?.stamp !== stamp) this.#derived.set(name, { stamp, value: compute() });
    return this.#derived.get(name)?.value as Value;
  }

  /** Opens a run without caching it, so that a pass over all runs does not evict those being read. */
  peek(id: string): StoredRun {
    return this.#open.has(id) ? this.run(id) : new StoredRun(join(runsFolder(this.root), id));
  }

  /** Each baseline's path, by its name. */
  baselines(): Map<string, string> {
    const folder = join(this.root, BASELINES);
    const names = namesIn(folder).filter((name) => /^[^.].*\.json$/.test(name));
    const files = new Map(names.map((name) => [name, join(folder, name)]));
    return this.#baselineFile ? files.set(this.nameBaseline(this.#baselineFile), this.#baselineFile) : files;
  }

  /** One from another folder has that folder in its name, so that it never stands in for one in `baselines/`. */
  nameBaseline(file: string): string {
    const folder = dirname(resolve(file));
    return folder === resolve(this.root, BASELINES) ? basename(file) : `${basename(folder)}:${basename(file)}`;
  }

  base(name: string): Comparable {
    const file = this.baselines().get(name);
    if (file) return { ...readBaseline(file), file: name };
    if (name.endsWith('.json')) throw new InputError(`There is no baseline "${name}" in ${BASELINES}/.`);
    return this.run(name);
  }

  hasRelease(): boolean {
    return RELEASE_FILES.some((name) => existsSync(join(this.root, name)));
  }

  /** A process that was killed changes no file, so the stamp includes the lock. */
  stampOf(id: string): string {
    const folder = join(runsFolder(this.root), id);
    const files = [RUN_FILES.manifest, RUN_FILES.results].map((name) => readStamp(join(folder, name)));
    return `${files.join(' ')} ${isLocked(folder)}`;
  }

  /** From now on, a change to one of these files changes the stamp. Their paths may be relative to the root. */
  watch(files: Iterable<string>): void {
    for (const file of files) {
      const path = resolve(this.root, file);
      if (!this.#watched.has(path)) this.#watched.set(path, readStamp(path));
    }
  }

  /** Changes whenever any view might. */
  stamp(): string {
    for (const [path, earlier] of this.#watched) {
      this.#watched.set(path, readStamp(path));
      if (this.#watched.get(path) !== earlier) this.#edits++;
    }
    const shared = SHARED_FILES.map((name) => join(this.root, name));
    const files = shared.flatMap((path) => [path, ...namesIn(path).map((name) => join(path, name))]);
    return digest([this.runIds().map((id) => [id, this.stampOf(id)]), files.map(readStamp), this.#edits]);
  }
}

function namesIn(folder: string): string[] {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];
}

function readStamp(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.size}@${stats.mtimeMs}` : '';
}
