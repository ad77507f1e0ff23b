import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digestText } from '../util/digest.ts';
import { InputError } from '../util/errors.ts';
import { checkFormat, type Format, parseStored, unobserved } from '../util/files.ts';
import { compareText } from '../util/text.ts';
import { updateFile } from '../util/update-file.ts';
import type { RecordingKind } from './recording.ts';
import { RECORDING_KINDS, type Recording } from './recording.ts';

const FORMAT: Format = { format: 'sparring-cassette', version: 1 };
const PLAIN_NAME = /^(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,79}$/;

export const CASSETTE_EXTENSION = '.cassette.jsonl';

/** Any other id gets a digest, so that none can leave the folder or collide where letter case is ignored. */
export function cassettePath(folder: string, scenario: string): string {
  const name = PLAIN_NAME.test(scenario)
    ? scenario
    : `${scenario.replace(/[^\w-]+/g, '_').slice(0, 60)}.${digestText(scenario).slice(0, 8)}`;
  return join(folder, name + CASSETTE_EXTENSION);
}

function readLines(file: string): string[] {
  const bytes = unobserved(() => existsSync(file) && readFileSync(file));
  return bytes ? new TextDecoder().decode(bytes).split('\n') : [];
}

export function readCassette(file: string): Recording[] {
  const lines = readLines(file);
  if (lines.length > 0) checkFormat(parseStored(lines[0] ?? '', file, 1), FORMAT, file);
  return lines.flatMap((text, index) => {
    if (index === 0 || text.trim() === '') return [];
    const recording = parseStored<Recording | null>(text, file, index + 1);
    // A merge of two branches that each made the file may keep both first lines.
    if (recording && 'format' in recording && recording.format === FORMAT.format) return [];
    if (typeof recording?.key === 'string' && recording.reply !== undefined) return [recording];
    throw new InputError({ file, line: index + 1, message: 'This is not a recording. Restore the file from git.' });
  });
}

/** Writes in an order that does not depend on scheduling, so that diffs stay small. */
export function updateCassette(
  file: string,
  scenario: string,
  change: (stored: Recording[]) => Iterable<Recording>,
): void {
  unobserved(() => updateFile(file, () => toText({ ...FORMAT, scenario }, change(readCassette(file)))));
}

/** Keeps whatever another process has added meanwhile, and removes the file if nothing is left. */
export function removeRecordings(file: string, keys: ReadonlySet<string>): void {
  updateFile(file, () => {
    const kept = readCassette(file).filter(({ key }) => !keys.has(key));
    return kept.length > 0 ? toText(JSON.parse(readLines(file)[0] ?? ''), kept) : undefined;
  });
}

function toText(header: unknown, recordings: Iterable<Recording>): string {
  return `${[header, ...[...recordings].sort(inReadingOrder)].map((line) => JSON.stringify(line)).join('\n')}\n`;
}

export function inReadingOrder(a: Recording, b: Recording): number {
  return (
    RECORDING_KINDS.indexOf(a.kind) - RECORDING_KINDS.indexOf(b.kind) ||
    compareText(a.setup, b.setup) ||
    (a.replicate ?? 0) - (b.replicate ?? 0) ||
    (a.turn ?? 0) - (b.turn ?? 0) ||
    compareText(a.key, b.key)
  );
}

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
