import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { findUp } from '../config/module.ts';
import { digestText } from '../util/digest.ts';
import { replaceFile } from '../util/files.ts';
import { memo } from '../util/memo.ts';
import { type ModuleSyntax, parseModule } from './syntax.ts';

/** Raise it when `parseModule` gives anything new. Stored digests then need a migration too. */
const SYNTAX_REVISION = 1;

const known = new Map<string, ModuleSyntax>();

/** With the same line ends in every checkout. */
export function readSource(file: string): string {
  return new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n');
}

/** Cached by content in node_modules/.cache, because loading the parser would add a tenth to every start. */
export function readSyntax(file: string): ModuleSyntax {
  const text = readSource(file);
  const key = digestText(`${SYNTAX_REVISION} ${extname(file)} ${text}`);
  return memo(known, key, () => cachedOnDisk(key, () => parseModule(text, extname(file))));
}

function cachedOnDisk(key: string, parse: () => ModuleSyntax): ModuleSyntax {
  const packages = findUp('node_modules', join(import.meta.dirname, '..'));
  if (!packages) return parse();
  const file = join(packages, '.cache', 'sparring', `${key}.json`);
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    const syntax = parse();
    try {
      replaceFile(file, JSON.stringify(syntax));
    } catch {
      // A read-only installation parses at every start.
    }
    return syntax;
  }
}
