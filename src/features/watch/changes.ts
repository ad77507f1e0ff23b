import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, sep } from 'node:path';
import { CODE_EXTENSIONS } from '../../agent/process/sources.ts';
import { CASSETTE_EXTENSION } from '../../cassette/file.ts';
import { isSystemError } from '../../util/errors.ts';

const MAY_MATTER = new Set([
  ...CODE_EXTENSIONS,
  ...'cts json jsonl ndjson yaml yml csv tsv toml md txt j2 jinja jinja2 prompt'.split(' '),
]);
const MAX_HASHED_BYTES = 2 ** 23;
/** A file that changes during this many runs in a row no longer cuts one off, as the run itself may be writing it. */
const RUNS_TO_SUSPECT = 3;
const RUNS_TO_IGNORE = 5;

export interface Change {
  path: string;
  /** The last run used the file. Any other may be a new scenario or import, or nothing of the project's. */
  isInput: boolean;
  /** The run under way is out of date. */
  isUrgent: boolean;
}

/** Tells the changes that matter from the rest, and from what runs write themselves. */
export class ChangeFilter {
  /** Each input's content. */
  #inputs = new Map<string, string>();
  /** The files that changed during the run under way, if there is one. */
  #duringRun: Set<string> | undefined;
  /** During how many runs in a row each file has changed. */
  #streaks = new Map<string, number>();
  #runStartedAt = Infinity;
  readonly #outputs = new Set<string>();
  readonly #onIgnored: (path: string) => void;

  constructor(onIgnored: (path: string) => void) {
    this.#onIgnored = onIgnored;
  }

  isInput(path: string): boolean {
    return this.#inputs.has(path);
  }

  /** Adds inputs, or with `isComplete` replaces them. Gives the paths to watch for them, with those behind links. */
  setInputs(paths: readonly string[], { isComplete }: { isComplete: boolean }): string[] {
    const all = [...new Set([...paths, ...paths.map(realPathOf)])];
    const known = all.map((path): [string, string] => [path, this.#inputs.get(path) ?? this.#firstContentOf(path)]);
    this.#inputs = new Map(isComplete ? known : [...this.#inputs, ...known]);
    return all;
  }

  /** The run under way writes this file itself. */
  addOutput(path: string): void {
    this.#outputs.add(path).add(dirname(path));
  }

  startRun(): void {
    this.#outputs.clear();
    this.#runStartedAt = Date.now();
    this.#duringRun = new Set();
  }

  endRun(): void {
    this.#streaks = new Map([...(this.#duringRun ?? [])].map((path) => [path, (this.#streaks.get(path) ?? 0) + 1]));
    this.#duringRun = undefined;
  }

  /** What an event for `path` amounts to: a change of that file, or of a folder that holds or is an input. */
  read(path: string): Change[] {
    if (path.includes(CASSETTE_EXTENSION)) return [];
    const below =
      this.#inputs.has(path) || extname(path)
        ? []
        : [...this.#inputs.keys()].filter((input) => input.startsWith(path + sep));
    const inputs = [path, dirname(path), ...below].filter((input) => this.#hasChanged(input));
    const mayMatter =
      !this.#inputs.has(path) &&
      !basename(path).startsWith('.') &&
      MAY_MATTER.has(extname(path).slice(1).toLowerCase());
    return [...inputs, ...(mayMatter ? [path] : [])].flatMap((changed) => this.#toChange(changed) ?? []);
  }

  /** A file that was saved during the run may have been read before that, and its event may be still to come. */
  #firstContentOf(path: string): string {
    return orIfUnreadable('absent', () => {
      const stats = statSync(path);
      return stats.isFile() && stats.mtimeMs >= this.#runStartedAt ? 'unknown' : contentOf(path);
    });
  }

  #hasChanged(path: string): boolean {
    const before = this.#inputs.get(path);
    if (before === undefined) return false;
    const now = contentOf(path);
    this.#inputs.set(path, now);
    return now !== before;
  }

  #toChange(path: string): Change | undefined {
    if (this.#duringRun && this.#outputs.has(path)) return undefined;
    const isInput = this.#inputs.has(path);
    const runs = this.#duringRun ? (this.#streaks.get(path) ?? 0) + 1 : 0;
    this.#duringRun?.add(path);
    if (runs < RUNS_TO_IGNORE) return { path, isInput, isUrgent: isInput && runs < RUNS_TO_SUSPECT };
    if (isInput) this.#onIgnored(path);
    return undefined;
  }
}

function realPathOf(path: string): string {
  return orIfUnreadable(path, () => realpathSync(path));
}

function contentOf(path: string): string {
  return orIfUnreadable('absent', () => {
    const stats = statSync(path);
    if (stats.isDirectory())
      return readdirSync(path)
        .filter((name) => !/^\.|~$/.test(name))
        .join('/');
    if (!stats.isFile() || stats.size > MAX_HASHED_BYTES) return `${stats.size} ${stats.mtimeMs}`;
    return createHash('sha1').update(readFileSync(path)).digest('hex');
  });
}

function orIfUnreadable(otherwise: string, read: () => string): string {
  try {
    return read();
  } catch (error) {
    if (isSystemError(error)) return otherwise;
    throw error;
  }
}
