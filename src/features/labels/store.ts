// The stored format of labels and samples, in the project's labels/ folder.

import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Rubric } from '../../judge/config.ts';
import type { Constraint } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import type { Format } from '../../util/files.ts';
import { indexBy } from '../metrics/index.ts';
import { joinNotes } from './join-notes.ts';
import { readEntries, readLabelFile, whileLocked, writeEntries, writeLabelFile } from './label-file.ts';

const LABELS_FILE = 'labels/labels.jsonl';
const NOTES_FILE = 'labels/notes.jsonl';
const SAMPLES_FOLDER = 'labels/samples';
const LABELS_FORMAT: Format = { format: 'sparring-labels', version: 1 };
const NOTES_FORMAT: Format = { format: 'sparring-label-notes', version: 1 };
const SAMPLE_FORMAT: Format = { format: 'sparring-label-sample', version: 1 };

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
  /** Likewise the `every_conversation` checks. They are no part of an item's id. */
  checks?: Pick<Constraint, 'id' | 'checker'>[];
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

export function sampledItem(root: string, id: string): SampleItem {
  const item = readSamples(root)
    .flatMap(({ items }) => items)
    .find((candidate) => candidate.id === id);
  if (!item) throw new InputError(`No recorded sample has the id "${id}".`);
  return item;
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

/** A note on a conversation that its rater has not answered. */
export type Note = Required<Omit<Label, 'passed'>>;

/** By `labelKey`. */
export type Notes = Map<string, Note>;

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
  const isLabel = ({ rater, id, passed }: Partial<Label>): boolean =>
    typeof rater === 'string' && typeof id === 'string' && typeof passed === 'boolean';
  for (const label of readEntries<Label>(file, LABELS_FORMAT, isLabel)) {
    const key = labelKey(label);
    if (labels.get(key)?.passed === !label.passed) {
      throw new InputError({ file, message: `${label.rater} has both answers for ${label.id}. Delete one line.` });
    }
    keep(labels, label);
  }
  return labels;
}

export function readNotes(root: string): Notes {
  const notes: Notes = new Map();
  const isNote = ({ rater, id, note }: Partial<Note>): boolean =>
    [rater, id, note].every((is) => typeof is === 'string');
  for (const note of readEntries<Note>(join(root, NOTES_FILE), NOTES_FORMAT, isNote)) keep(notes, note);
  return notes;
}

/** Adds an entry, with the note of the one that it replaces. A merge in git can leave a rater two lines for an id. */
export function keep<Entry extends Omit<Label, 'passed'>>(entries: Map<string, Entry>, entry: Entry): void {
  const earlier = entries.get(labelKey(entry))?.note;
  entries.set(labelKey(entry), earlier ? { ...entry, note: joinNotes(earlier, entry.note) } : entry);
}

export function labelsByItem(root: string): ItemLabels {
  return indexBy(readLabels(root).values(), ({ id }) => id);
}

/** If `change` throws, nothing is saved. A note whose conversation has been answered joins the label. */
export function changeLabels<Value>(root: string, change: (labels: Labels, notes: Notes) => Value): Value {
  return whileLocked(root, () => {
    const [labels, notes] = [readLabels(root), readNotes(root)];
    const value = change(labels, notes);
    const notesFile = join(root, NOTES_FILE);
    for (const [key, { note }] of notes) {
      const label = labels.get(key);
      if (!label) continue;
      keep(labels, { ...label, note });
      notes.delete(key);
    }
    // In this order, a note that moves between the files is in one of them even if a write fails.
    const everyNote = new Map([...readNotes(root), ...notes]);
    if (everyNote.size > 0) writeEntries(notesFile, NOTES_FORMAT, everyNote);
    writeEntries(join(root, LABELS_FILE), LABELS_FORMAT, labels);
    if (notes.size === 0) rmSync(notesFile, { force: true });
    else if (notes.size < everyNote.size) writeEntries(notesFile, NOTES_FORMAT, notes);
    return value;
  });
}
