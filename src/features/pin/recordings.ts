import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Recording } from '../../cassette/recording.ts';
import { fileStore } from '../../cassette/store.ts';
import type { Project } from '../../project/project.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';

// Cassettes are kept by scenario. Without its own copy, a pinned scenario's tools could give other results, such as
// today's prices, and the agent would depart from the pinned lines through no change of its own.

/** Keeps the tools' recordings with a run that writes none to the project, so that it can be pinned later. */
export function keepToolRecordings(run: StoredRun, scenario: string, recordings: readonly Recording[]): void {
  addToolRecordings(folderIn(run), scenario, recordings);
}

export function copyToolRecordings(
  { cassetteFolder }: Project,
  run: StoredRun,
  { scenario }: Result,
  to: string,
): void {
  if (run.manifest.imported_from) return;
  const folder = existsSync(folderIn(run)) ? folderIn(run) : cassetteFolder;
  addToolRecordings(cassetteFolder, to, fileStore(folder).read(scenario));
}

function folderIn(run: StoredRun): string {
  return join(run.folder, 'cassettes');
}

function addToolRecordings(folder: string, scenario: string, recordings: readonly Recording[]): void {
  const added = recordings.filter(({ kind }) => kind === 'tools');
  const keys = new Set(added.map(({ key }) => key));
  if (added.length === 0) return;
  fileStore(folder).update(scenario, (stored) => [...stored.filter(({ key }) => !keys.has(key)), ...added]);
}
