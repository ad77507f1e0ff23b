// The stored format of samples, in labels/samples/.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Rubric } from '../../judge/config.ts';
import type { Constraint } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import type { Format } from '../../util/files.ts';
import { readLabelFile, writeLabelFile } from './label-file.ts';

const SAMPLES_FOLDER = 'labels/samples';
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
  /** For realism: how often it was enlarged while a rater had rejected one of its conversations. */
  retries?: number;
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

export function hasSample(names: readonly string[], scope: Scope): boolean {
  const prefix = `${scopeName(scope)}.`;
  return names.some((name) => name.startsWith(prefix));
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
