import { readDocuments } from '../../config/document.ts';
import { readText } from '../../config/text.ts';
import { jsonLines } from '../../scenario/sources.ts';
import { InputError } from '../../util/errors.ts';
import { grouped } from '../../util/text.ts';

const MAX_TASKS = 10_000;

/** The entries of a YAML, JSON or JSON Lines file: those of its list, or else its one value. */
export function readItems(path: string, name: string): unknown[] {
  const documents = /\.(?:jsonl|ndjson)$/i.test(path)
    ? Array.from(jsonLines(readText(path, name), name), ({ read }) => read())
    : readDocuments(path, name);
  return documents.flatMap(({ value }) => value);
}

export function checkCount(count: number): void {
  if (count > MAX_TASKS) throw new InputError(`This file has over ${grouped(MAX_TASKS)} tests. Split it.`);
}
