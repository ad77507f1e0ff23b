// The stored format of labels and samples, in the project's labels/ folder.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Rubric } from '../../judge/config.ts';
import { stringifySafely } from '../../redact/secrets.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { checkFormat, type Format, parseStored, replaceFile } from '../../util/files.ts';
import { compareText } from '../../util/text.ts';
import { indexBy } from '../metrics/index.ts';

const ABANDONED_AFTER_MS = 20_000;
const RETRY_MS = 5;
const FOLDER = 'labels';
const LABELS_FILE = 'labels/labels.jsonl';
const SAMPLES_FOLDER = 'labels/samples';
const LABELS_FORMAT: Format = { format: 'sparring-labels', version: 1 };
const SAMPLE_FORMAT: Format = { format: 'sparring-label-sample', version: 1 };

/** A header line, then one entry a line. Git may have changed the line ends, and a merge may have broken a line. */
function readLabelFile<Header extends Format, Entry>(
  file: string,
  format: Format,
  isEntry: (entry: Partial<Entry>) => boolean,
): { header: Header; entries: Entry[] } {
  const [first = '', ...rest] = new TextDecoder().decode(readFileSync(file)).split('\n');
  const header = parseStored<Header>(first, file, 1);
  checkFormat(header, format, file);
  const entries = rest.flatMap((text, index) => {
    if (text.trim() === '') return [];
    const entry = parseStored<Entry | null>(text, file, index + 2);
    if (entry && isEntry(entry)) return [entry];
    throw new InputError({ file, line: index + 2, message: 'This line is damaged. Restore the file from git.' });
  });
  return { header, entries };
}

function writeLabelFile(file: string, header: Format, entries: readonly object[]): void {
  replaceFile(file, `${[header, ...entries].map((line) => stringifySafely(line)).join('\n')}\n`);
}

/** One writer at a time, so that the viewer and an import never undo each other. Git ignores the empty folder. */
export function whileLocked<Value>(root: string, change: () => Value): Value {
  const lock = join(root, FOLDER, '.lock');
  mkdirSync(join(root, FOLDER), { recursive: true });
  while (!tryLock(lock)) {
    const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - since) > ABANDONED_AFTER_MS) rmSync(lock, { recursive: true, force: true });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  }
  try {
    return change();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

function tryLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

/** What a sample's labels are evidence about. They apply to every run with the same scope. */
export interface Scope {
  criterion: string;
  /** Digests of the suite, and of the simulated user or of whatever gives the verdict. */
  covers: Record<string, string>;
}

export interface SampleKey extends Scope {
  /** The agent and setup that produced the conversations. A calibration has a sample for each; realism has only one. */
  source?: { system: string; digest: string };
}

export interface SampleItem {
  /** A digest of all that a rater is shown, so a label can never come to stand for another conversation. */
  id: string;
  scenario: string;
  replicate: number;
  run: string;
  /** The automatic verdict, in a sample that calibrates one. */
  verdict?: boolean;
}

export type ScenarioTally = [scenario: string, passed: number, of: number];

/** Enough to compute the figures without the run. It stores no conversation, since those may be personal. */
export interface LabelSample extends SampleKey {
  seed: string;
  /** The suite's digest without tags, where it has any. */
  suite_identity?: string;
  /** The suite's variants, each with the scenario that it varies. */
  variants?: (readonly [variant: string, of: string])[];
  /** Its size after each draw. */
  sizes: number[];
  /** The rubrics that are part of the question, as raters saw them. */
  rubrics?: Rubric[];
  /** The automatic verdicts of the whole run, which weight the sampled passes and failures. */
  population?: ScenarioTally[];
  items: SampleItem[];
}

export function scopeName({ criterion, covers }: Scope): string {
  return `${namePrefix(criterion)}${digest([criterion, covers])}`;
}

function namePrefix(criterion: string): string {
  return `${criterion.replace(/[^\w-]+/g, '_').slice(0, 40)}.`;
}

export function samplePath(root: string, key: SampleKey): string {
  return join(root, SAMPLES_FOLDER, `${scopeName(key)}${key.source ? `.${digest(key.source)}` : ''}.jsonl`);
}

/** The names of the sample files, each of which starts with its `scopeName`. */
export function sampleNames(root: string): string[] {
  const folder = join(root, SAMPLES_FOLDER);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.jsonl') && !name.startsWith('.')).sort();
}

/** The samples of one scope, of one criterion, or all of them. */
export function readSamples(root: string, of?: Scope | string): LabelSample[] {
  const prefix = of === undefined ? '' : typeof of === 'string' ? namePrefix(of) : `${scopeName(of)}.`;
  const names = sampleNames(root).filter((name) => name.startsWith(prefix));
  return names.map((name) => readSampleFile(join(root, SAMPLES_FOLDER, name)));
}

export function readSample(root: string, key: SampleKey): LabelSample | undefined {
  const file = samplePath(root, key);
  return existsSync(file) ? readSampleFile(file) : undefined;
}

export function writeSample(root: string, { items, ...header }: LabelSample): void {
  writeLabelFile(samplePath(root, header), { ...SAMPLE_FORMAT, ...header }, items);
}

function readSampleFile(file: string): LabelSample {
  const isItem = ({ id, scenario }: Partial<SampleItem>): boolean =>
    typeof id === 'string' && typeof scenario === 'string';
  const { header, entries } = readLabelFile<Format & Omit<LabelSample, 'items'>, SampleItem>(
    file,
    SAMPLE_FORMAT,
    isItem,
  );
  const { format: _format, version: _version, ...sample } = header;
  // A merge that keeps both sides repeats the lines that both branches drew.
  return { ...sample, items: [...new Map(entries.map((item) => [item.id, item])).values()] };
}

/** One rater's answer about one sampled conversation. */
export interface Label {
  rater: string;
  id: string;
  passed: boolean;
  note?: string;
}

/** By `labelKey`. */
export type Labels = Map<string, Label>;

/** Each item's labels, by its id. */
export type ItemLabels = ReadonlyMap<string, Label[]>;

/** "Ana" and "ana" are one rater. */
export function raterKey(rater: string): string {
  return rater.trim().toLowerCase().replace(/\s+/g, ' ');
}

export function labelKey({ rater, id }: Pick<Label, 'rater' | 'id'>): string {
  return `${raterKey(rater)}\n${id}`;
}

export function readLabels(root: string): Labels {
  const file = join(root, LABELS_FILE);
  const labels: Labels = new Map();
  if (!existsSync(file)) return labels;
  const isLabel = ({ rater, id, passed }: Partial<Label>): boolean =>
    typeof rater === 'string' && typeof id === 'string' && typeof passed === 'boolean';
  for (const label of readLabelFile<Format, Label>(file, LABELS_FORMAT, isLabel).entries) {
    const key = labelKey(label);
    if (labels.get(key)?.passed === !label.passed) {
      throw new InputError({ file, message: `${label.rater} has both answers for ${label.id}. Delete one line.` });
    }
    labels.set(key, label);
  }
  return labels;
}

export function labelsByItem(root: string): ItemLabels {
  return indexBy(readLabels(root).values(), ({ id }) => id);
}

/** All of the change is saved, or none. Lines are sorted by rater, so that two raters' commits rarely conflict. */
export function changeLabels<Value>(root: string, change: (labels: Labels) => Value): Value {
  return whileLocked(root, () => {
    const labels = readLabels(root);
    const value = change(labels);
    const sorted = [...labels].sort(([a], [b]) => compareText(a, b)).map(([, label]) => label);
    writeLabelFile(join(root, LABELS_FILE), LABELS_FORMAT, sorted);
    return value;
  });
}

/** Saves at once, in place of this rater's earlier label and note. */
export function setLabel(root: string, { rater, id, passed, note }: Label): void {
  if (typeof rater !== 'string' || !rater.trim()) throw new InputError("A label needs the rater's name.");
  if (typeof passed !== 'boolean') throw new InputError('A label needs `passed`, as true or false.');
  if (!readSamples(root).some(({ items }) => items.some((item) => item.id === id))) {
    throw new InputError(`No recorded sample has the id "${id}".`);
  }
  const label = { rater: rater.trim(), id, passed, note: note?.trim() || undefined };
  changeLabels(root, (labels) => labels.set(labelKey(label), label));
}

/** Returns whether the label existed. */
export function removeLabel(root: string, label: Pick<Label, 'rater' | 'id'>): boolean {
  return changeLabels(root, (labels) => labels.delete(labelKey(label)));
}
