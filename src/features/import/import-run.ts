import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { findRoot } from '../../config/project-file.ts';
import type { Ending } from '../../record/ending.ts';
import { type NewRun, RunWriter } from '../../store/run-writer.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { findLogs, type LogFile } from './files/find.ts';
import { Importer } from './importer.ts';
import { readLogs } from './read-logs.ts';
import { describeSkipped, Skipped, type SkippedGroup } from './skipped.ts';

const PAUSE_EVERY = 1000;

export interface ImportOptions {
  /** The folder whose `.sparring` gets the run. By default the nearest project. */
  root?: string;
  /** What relative paths start from. By default the working folder. */
  cwd?: string;
  /** What reports call the agent. By default its model, or else the first path. */
  name?: string;
  /** Stops the import, which then leaves no run behind. */
  signal?: AbortSignal;
  onProgress?: (conversations: number) => void;
}

export interface ImportedRun {
  run: StoredRun;
  /** How many conversations had each ending. */
  endings: Partial<Record<Ending, number>>;
  skipped: SkippedGroup[];
}

/** Turns logged conversations, or a benchmark's results, into a stored run. `paths` are files, folders or globs. */
export async function importRun(paths: string | readonly string[], options: ImportOptions = {}): Promise<ImportedRun> {
  const { cwd = process.cwd(), root = findRoot(cwd), signal, onProgress } = options;
  const patterns = [paths].flat();
  const files = await findLogs(patterns, cwd);
  const skipped = new Skipped();
  const writer = RunWriter.create(root, describeNewRun(patterns, files));
  const importer = new Importer(writer, skipped);
  try {
    let seen = 0;
    for await (const batch of readLogs(files, skipped)) {
      for (const found of batch) {
        importer.add(found);
        if (++seen % PAUSE_EVERY > 0) continue;
        onProgress?.(importer.count);
        // Gathered conversations come without waiting for a read, and a signal needs a turn of the event loop.
        await setImmediate();
        signal?.throwIfAborted();
      }
      signal?.throwIfAborted();
    }
    if (importer.count === 0) throw nothingFound(patterns, skipped);
  } catch (error) {
    writer.discard();
    throw error;
  }
  return { run: importer.finish(options.name), endings: importer.endings, skipped: skipped.groups() };
}

/** What is known before reading. The importer fills in the rest. */
function describeNewRun(patterns: readonly string[], files: readonly LogFile[]): NewRun {
  const source = digest(files.map(({ name, size }) => [name, size]));
  return {
    suite_digest: source,
    suite_size: 0,
    planned: 0,
    replicates: 1,
    system: { name: basename(patterns[0] ?? ''), adapter: 'log', digest: source, sees_tools: false, sets_clock: false },
    instrument: { simulated_user: 'none', checks: 'none', judges: 'none', fixtures: 'none', clock: 'real' },
    imported_from: [...patterns],
  };
}

function nothingFound(patterns: readonly string[], skipped: Skipped): InputError {
  const reasons = skipped.groups().map((group) => ({ message: `  Skipped ${describeSkipped(group)}` }));
  const message = `No conversation was found in ${patterns.join(', ')}. The formats are listed in docs/logs.md.`;
  return new InputError([{ message }, ...reasons]);
}
