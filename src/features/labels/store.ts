// The stored format of labels and notes, in the project's labels/ folder.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../util/errors.ts';
import type { Format } from '../../util/files.ts';
import { indexBy } from '../metrics/index.ts';
import { joinNotes } from './join-notes.ts';
import { readEntries, writeEntries } from './label-file.ts';

const LABELS_FILE = 'labels/labels.jsonl';
const NOTES_FILE = 'labels/notes.jsonl';
const LABELS_FORMAT: Format = { format: 'sparring-labels', version: 1 };
const NOTES_FORMAT: Format = { format: 'sparring-label-notes', version: 1 };

/** One rater's answer about one sampled conversation. */
export interface Label {
  rater: string;
  id: string;
  passed: boolean;
  note?: string;
  /** The rater once gave the other answer, so a sheet that gives it may be an old one. */
  corrected?: true;
}

/** By `labelKey`. */
export type Labels = Map<string, Label>;

/** A note on a conversation that its rater has not answered. */
export type Note = Required<Pick<Label, 'rater' | 'id' | 'note'>>;

/** By `labelKey`. */
export type Notes = Map<string, Note>;

/** Each item's labels, by its id. */
export type ItemLabels = ReadonlyMap<string, Label[]>;

/** "Ana" and "ana" are one rater, and so is "José" whether its accent is stored with the letter or apart. */
export function raterKey(rater: string): string {
  return foldName(rater).normalize();
}

function foldName(rater: string): string {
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
    const earlier = labels.get(key);
    if (earlier?.passed !== !label.passed) setJoiningNotes(labels, label);
    // 0.1.0 took two encodings of a name for two raters, so its files may have both answers.
    else if (foldName(earlier.rater) !== foldName(label.rater)) labels.set(`${key}\n${label.rater}`, label);
    else throw new InputError({ file, message: `${label.rater} has both answers for ${label.id}. Delete one line.` });
  }
  return labels;
}

export function markCorrection(label: Label, earlier: Label | undefined): Label {
  return earlier && (earlier.corrected || earlier.passed !== label.passed) ? { ...label, corrected: true } : label;
}

export function readNotes(root: string): Notes {
  const notes: Notes = new Map();
  const isNote = ({ rater, id, note }: Partial<Note>): boolean =>
    [rater, id, note].every((is) => typeof is === 'string');
  for (const note of readEntries<Note>(join(root, NOTES_FILE), NOTES_FORMAT, isNote)) setJoiningNotes(notes, note);
  return notes;
}

/** Adds an entry, with the note of the one that it replaces. A merge in git can leave a rater two lines for an id. */
export function setJoiningNotes<Entry extends Omit<Label, 'passed'>>(entries: Map<string, Entry>, entry: Entry): void {
  const earlier = entries.get(labelKey(entry))?.note;
  entries.set(labelKey(entry), earlier ? { ...entry, note: joinNotes(earlier, entry.note) } : entry);
}

export function labelsByItem(root: string): ItemLabels {
  return indexBy(readLabels(root).values(), ({ id }) => id);
}

/** A note whose conversation has been answered joins the label. The caller holds the lock. */
export function writeLabels(root: string, labels: Labels, notes: Notes): void {
  const notesFile = join(root, NOTES_FILE);
  for (const [key, { note }] of notes) {
    const label = labels.get(key);
    if (!label) continue;
    setJoiningNotes(labels, { ...label, note });
    notes.delete(key);
  }
  // In this order, a note that moves between the files is in one of them even if a write fails.
  const everyNote = new Map([...readNotes(root), ...notes]);
  if (everyNote.size > 0) writeEntries(notesFile, NOTES_FORMAT, everyNote);
  writeEntries(join(root, LABELS_FILE), LABELS_FORMAT, labels);
  if (notes.size === 0) rmSync(notesFile, { force: true });
  else if (notes.size < everyNote.size) writeEntries(notesFile, NOTES_FORMAT, notes);
}
