import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../util/errors.ts';
import type { Format } from '../../util/files.ts';
import { compareText } from '../../util/text.ts';
import { labelsFolder, readLabelFile, whileLocked, writeLabelFile } from './files.ts';
import { readSamples } from './sample-store.ts';

const FORMAT: Format = { format: 'sparring-labels', version: 1 };

/** One rater's answer about one sampled conversation. */
export interface Label {
  rater: string;
  id: string;
  passed: boolean;
  note?: string;
}

/** By `labelKey`. */
export type Labels = Map<string, Label>;

/** "Ana" and "ana" are one rater. */
export function raterKey(rater: string): string {
  return rater.trim().toLowerCase().replace(/\s+/g, ' ');
}

export function labelKey({ rater, id }: Pick<Label, 'rater' | 'id'>): string {
  return `${raterKey(rater)}\n${id}`;
}

export function readLabels(root: string): Labels {
  const file = labelsFile(root);
  const labels: Labels = new Map();
  if (!existsSync(file)) return labels;
  const isLabel = ({ rater, id, passed }: Partial<Label>): boolean =>
    typeof rater === 'string' && typeof id === 'string' && typeof passed === 'boolean';
  for (const label of readLabelFile<Format, Label>(file, FORMAT, isLabel).entries) {
    const key = labelKey(label);
    if (labels.get(key)?.passed === !label.passed) {
      throw new InputError({ file, message: `${label.rater} has both answers for ${label.id}. Delete one line.` });
    }
    labels.set(key, label);
  }
  return labels;
}

/** Each item's labels, by its id. */
export function labelsByItem(root: string): Map<string, Label[]> {
  const byItem = new Map<string, Label[]>();
  for (const label of readLabels(root).values()) byItem.set(label.id, [...(byItem.get(label.id) ?? []), label]);
  return byItem;
}

/** All of the change is saved, or none. Lines are sorted by rater, so that two raters' commits rarely conflict. */
export function changeLabels<Value>(root: string, change: (labels: Labels) => Value): Value {
  return whileLocked(root, () => {
    const labels = readLabels(root);
    const value = change(labels);
    const sorted = [...labels].sort(([a], [b]) => compareText(a, b)).map(([, label]) => label);
    writeLabelFile(labelsFile(root), FORMAT, sorted);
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

/** Whether there was such a label. */
export function removeLabel(root: string, label: Pick<Label, 'rater' | 'id'>): boolean {
  return changeLabels(root, (labels) => labels.delete(labelKey(label)));
}

function labelsFile(root: string): string {
  return join(labelsFolder(root), 'labels.jsonl');
}
