import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CASSETTE_EXTENSION, readCassette } from './file.ts';
import { RECORDING_KINDS, type RecordingKind } from './recording.ts';

export interface CassetteListing {
  file: string;
  recordings: Record<RecordingKind, number>;
  /** The models that were recorded. */
  models: string[];
}

export function cassetteFiles(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => name.endsWith(CASSETTE_EXTENSION))
    .sort()
    .map((name) => join(folder, name));
}

export function listCassettes(folder: string): CassetteListing[] {
  return cassetteFiles(folder).map((file) => {
    const recordings = readCassette(file);
    const counts = RECORDING_KINDS.map((kind) => [kind, recordings.filter((other) => other.kind === kind).length]);
    const models = new Set(recordings.flatMap(({ model }) => model ?? []));
    return { file: basename(file), recordings: Object.fromEntries(counts), models: [...models].sort() };
  });
}
