import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { findModule } from '../config/reference.ts';
import { digestText } from '../util/digest.ts';

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.{1,2}\/[^'"\n]+)['"]/g;

/** The digest that 0.1.0 gave these modules, by which the files that it stored are recognised. It must never change. */
export function formerSourceDigest(entryFiles: readonly string[]): string {
  const files = new Set(entryFiles);
  const digests: string[] = [];
  for (const file of files) {
    const text = new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n');
    digests.push(digestText(text));
    for (const [, path = ''] of text.matchAll(RELATIVE_IMPORT)) {
      const imported = findModule(resolve(dirname(file), path));
      if (imported) files.add(imported);
    }
  }
  return digestText(digests.join());
}
