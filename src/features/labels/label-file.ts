// How the files in labels/ are read and written.

import { existsSync, readFileSync } from 'node:fs';
import { stringifySafely } from '../../redact/secrets.ts';
import { InputError } from '../../util/errors.ts';
import { checkFormat, type Format, parseStored, replaceFile } from '../../util/files.ts';
import { compareText } from '../../util/text.ts';

/** A header line, then one entry a line. Git may have changed the line ends, and a merge may have broken a line. */
export function readLabelFile<Header extends Format, Entry>(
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

export function writeLabelFile(file: string, header: Format, entries: readonly object[]): void {
  replaceFile(file, `${[header, ...entries].map((line) => stringifySafely(line)).join('\n')}\n`);
}

/** None when there is no file. */
export function readEntries<Entry>(file: string, format: Format, isEntry: (entry: Partial<Entry>) => boolean): Entry[] {
  return existsSync(file) ? readLabelFile<Format, Entry>(file, format, isEntry).entries : [];
}

/** Sorted by key, so that two people's commits rarely conflict. */
export function writeEntries(file: string, format: Format, entries: ReadonlyMap<string, object>): void {
  const sorted = [...entries].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
  writeLabelFile(file, format, sorted);
}
