import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Rubric } from '../../judge/config.ts';
import { digest } from '../../util/digest.ts';
import type { Format } from '../../util/files.ts';
import { labelsFolder, readLabelFile, writeLabelFile } from './files.ts';

const FORMAT: Format = { format: 'sparring-label-sample', version: 1 };

/** What a sample's labels are evidence about. They hold for every run with the same scope. */
export interface Scope {
  criterion: string;
  /** Digests of the suite, and of the simulated user or of whatever gives the verdict. */
  covers: Record<string, string>;
}

export interface SampleKey extends Scope {
  /** What led to the conversations. A calibration has one sample for each; realism has one in all. */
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

/** Holds no conversation, which may be personal, and all that the evidence needs without the run. */
export interface LabelSample extends SampleKey {
  seed: string;
  /** The suite's digest without tags, where it has any. */
  suite_identity?: string;
  /** The suite's variants, each with the scenario that it varies. */
  variants?: (readonly [variant: string, of: string])[];
  /** Its size after each draw. */
  sizes: number[];
  /** Those that are part of the question, as raters were shown them. */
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
  return join(samplesFolder(root), `${scopeName(key)}${key.source ? `.${digest(key.source)}` : ''}.jsonl`);
}

/** The names of the sample files, each of which starts with its `scopeName`. */
export function sampleNames(root: string): string[] {
  const folder = samplesFolder(root);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.jsonl') && !name.startsWith('.')).sort();
}

/** The samples of one scope, of one criterion, or all of them. */
export function readSamples(root: string, of?: Scope | string): LabelSample[] {
  const prefix = of === undefined ? '' : typeof of === 'string' ? namePrefix(of) : `${scopeName(of)}.`;
  const names = sampleNames(root).filter((name) => name.startsWith(prefix));
  return names.map((name) => readSampleFile(join(samplesFolder(root), name)));
}

export function readSample(root: string, key: SampleKey): LabelSample | undefined {
  const file = samplePath(root, key);
  return existsSync(file) ? readSampleFile(file) : undefined;
}

export function writeSample(root: string, { items, ...header }: LabelSample): void {
  writeLabelFile(samplePath(root, header), { ...FORMAT, ...header }, items);
}

function readSampleFile(file: string): LabelSample {
  const isItem = ({ id, scenario }: Partial<SampleItem>): boolean =>
    typeof id === 'string' && typeof scenario === 'string';
  const { header, entries } = readLabelFile<Format & Omit<LabelSample, 'items'>, SampleItem>(file, FORMAT, isItem);
  const { format: _format, version: _version, ...sample } = header;
  // A merge that keeps both sides repeats the lines that both branches drew.
  return { ...sample, items: [...new Map(entries.map((item) => [item.id, item])).values()] };
}

function samplesFolder(root: string): string {
  return join(labelsFolder(root), 'samples');
}
