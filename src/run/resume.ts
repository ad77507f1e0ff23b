import type { Recording } from '../cassette/recording.ts';
import type { Job } from '../engine/run-job.ts';
import { isUnscoredEnding } from '../record/ending.ts';
import { conversationKey, passedOf } from '../store/result.ts';
import { changedFiles, SOURCE_PARTS } from '../store/sources.ts';
import type { JournalLine, StoredRun } from '../store/stored-run.ts';
import { InputError } from '../util/errors.ts';
import { memo } from '../util/memo.ts';
import type { ResolvedRun } from './resolve.ts';
import { changedOnDisk } from './sources/sources.ts';
import { setupDifferences } from './spec.ts';

const MAX_NAMED_FILES = 5;

/** Results of two setups in one run would measure neither. */
export function checkResumable({ run, project }: ResolvedRun, { id, manifest }: StoredRun): void {
  if (manifest.imported_from || manifest.purpose)
    throw new InputError(`${id} was not made by "sparring run", so it cannot be resumed.`);
  const changed = setupDifferences(run, manifest);
  if (run.system.name !== manifest.system.name && !changed.includes('agent')) changed.unshift('agent');
  const files = new Set<string>();
  for (const part of SOURCE_PARTS) {
    // A file that is read during conversations has not been read yet, so the disk is asked.
    const edited = changedOnDisk(project.root, manifest.sources?.[part]?.data);
    if (edited.length > 0 && !changed.includes(part)) changed.push(part);
    for (const file of [...changedFiles(run, manifest, part), ...edited]) files.add(file);
  }
  if (changed.length === 0) return;
  const named = files.size > 0 ? ` (${[...files].slice(0, MAX_NAMED_FILES).join(', ')})` : '';
  throw new InputError(
    `${id} cannot be resumed, because this has changed since: ${changed.join(', ')}${named}. Undo that, or start a new run.`,
  );
}

/** The jobs that have no verdict yet. One whose conversation is whole keeps it. */
export function unfinished(jobs: readonly Job[], run: StoredRun): Job[] {
  const results = new Map(run.results().map((result) => [conversationKey(result), result]));
  return jobs.flatMap((job) => {
    const result = results.get(conversationKey({ scenario: job.scenario.id, replicate: job.replicate }));
    if (!result) return [job];
    if (passedOf(result) !== null) return [];
    const record = isUnscoredEnding(result.ending) ? undefined : run.conversation(result);
    return [{ ...job, earlier: { ...result, record } }];
  });
}

export function recoveredRecordings(run: StoredRun | undefined): Map<string, Recording[]> {
  const byScenario = new Map<string, Recording[]>();
  for (const line of run?.journal() ?? []) addRecovered(byScenario, line);
  return byScenario;
}

export function addRecovered(byScenario: Map<string, Recording[]>, { scenario, recording }: JournalLine): void {
  memo(byScenario, scenario, () => []).push(recording);
}
