import { basename, extname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { findRoot } from '../../config/project-file.ts';
import type { Ending } from '../../record/ending.ts';
import { isAgentCall } from '../../record/record.ts';
import type { RunManifest } from '../../store/manifest.ts';
import { conversationKey } from '../../store/result.ts';
import { type NewRun, RunWriter } from '../../store/run-writer.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { buildEvents } from './builder.ts';
import { type ColumnMapping, Columns } from './columns.ts';
import { findLogs } from './find-logs.ts';
import type { Found, LogFile } from './logged.ts';
import { readLogs } from './read-logs.ts';
import { describeSkipped, Skipped, type SkippedGroup } from './skipped.ts';
import { Trials } from './trials.ts';

const PAUSE_EVERY = 1000;
const MIXED = "A benchmark's results and logs cannot share a run. Import each on its own.";

export interface ImportOptions extends ColumnMapping {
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
  const columns = new Columns(options);
  const files = await findLogs(patterns, cwd);
  const skipped = new Skipped();
  const writer = RunWriter.create(root, describeNewRun(patterns, files));
  writer.writesInBatches = true;
  const nextName = createNamer();
  const formats = new Set<string>();
  const endings: ImportedRun['endings'] = {};
  let count = 0;
  let replicates = 1;
  let seesTools = false;
  let trials: Trials | undefined;

  function add(found: Found): void {
    const { items, trial, place, error, replicate = 0 } = found;
    const built = buildEvents(items, (reason, own = place) => skipped.add(reason, own));
    if (found.events) built.events = found.events;
    // A trial or an exported conversation that failed at once is still a result.
    const isResult = trial !== undefined || found.replicate !== undefined;
    if (!isResult && !built.events.some(({ type }) => type === 'user')) {
      skipped.add('conversation without a message from the user', place);
      return;
    }
    if (trial && count === 0) trials = new Trials(trial.setup, place.file);
    if (Boolean(trial) !== Boolean(trials)) throw new InputError({ ...place, message: MIXED });
    const scenario = trial && found.id !== undefined ? found.id : nextName(found);
    const verdict = trial && trials?.add(scenario, replicate, trial, place);
    const ending = found.ending ?? built.ending;
    const id = conversationKey({ scenario, replicate });
    const error_code = error === undefined ? undefined : 'unknown';
    writer.add(
      { scenario, replicate, id, system_prompt: built.system_prompt, events: built.events, ending, error, error_code },
      { verdict },
    );
    count++;
    endings[ending] = (endings[ending] ?? 0) + 1;
    formats.add(found.format);
    replicates = Math.max(replicates, replicate + 1);
    seesTools ||= built.events.some(isAgentCall);
  }

  try {
    let seen = 0;
    for await (const batch of readLogs(files, columns, skipped)) {
      for (const found of batch) {
        add(found);
        if (++seen % PAUSE_EVERY > 0) continue;
        onProgress?.(count);
        // Gathered conversations come without waiting for a read, and a signal needs a turn of the event loop.
        await setImmediate();
        signal?.throwIfAborted();
      }
      signal?.throwIfAborted();
    }
    if (count === 0) throw nothingFound(patterns, skipped);
  } catch (error) {
    writer.discard();
    throw error;
  }

  const system = { ...writer.manifest.system, adapter: [...formats].join(', '), sees_tools: seesTools };
  // Logs have nothing to score, so nothing is missing from them.
  const ofLogs = { status: 'complete', planned: count, suite_size: Math.ceil(count / replicates), replicates } as const;
  const described: Partial<RunManifest> = trials?.describe(system) ?? ofLogs;
  for (const entry of trials?.scenarios() ?? []) writer.addScenario(entry);
  const name = options.name ?? described.system?.model ?? system.name;
  const run = writer.finish({ ...described, system: { ...system, ...described.system, name } });
  return { run, endings, skipped: skipped.groups() };
}

/** What is known before reading. The rest is filled in at the end. */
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
  const message = `No conversation was found in ${patterns.join(', ')}. docs/reference/logs.md lists the formats. For a plain log of another shape, name its fields with --column.`;
  return new InputError([{ message }, ...reasons]);
}

const NUMBERED = /^(.*)~(\d+)$/s;

/**
 * Gives each conversation a name that no other has with the same replicate: the log's own id, with `~2` on its second
 * use, or else the file's name and a number. Made-up names cost no memory.
 */
function createNamer(): (found: Found) => string {
  const given = new Set<string>();
  const lastNumbers = new Map<string, number>();
  return ({ id, replicate = 0, place: { file } }) => {
    const keyOf = (name: string): string => (replicate === 0 ? name : `${name}\0${replicate}`);
    if (id !== undefined && !given.has(keyOf(id))) {
      const [, stem = '', number] = NUMBERED.exec(id) ?? [];
      if (!(Number(number) <= (lastNumbers.get(keyOf(stem)) ?? 0))) {
        given.add(keyOf(id));
        return id;
      }
    }
    const stem = id ?? basename(file, extname(file));
    let number = lastNumbers.get(keyOf(stem)) ?? (id === undefined ? 0 : 1);
    do number++;
    while (given.has(keyOf(`${stem}~${number}`)));
    lastNumbers.set(keyOf(stem), number);
    return `${stem}~${number}`;
  };
}
