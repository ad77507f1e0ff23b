import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { findUp } from '../config/module.ts';
import { MEBIBYTE } from '../config/text.ts';
import { withoutKeys, withoutSecrets } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import { parseExactly } from '../util/exact-json.ts';
import { readChunks, replaceFile } from '../util/files.ts';
import { memo } from '../util/memo.ts';
import { type ModuleSyntax, parseModule } from './syntax.ts';

export const SCRIPT_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;

const MAX_TEXT_BYTES = 32 * MEBIBYTE;

/** Raise it when `parseModule` gives anything new. Stored digests then need a migration too. */
const SYNTAX_REVISION = 1;

const known = new Map<string, ModuleSyntax>();

/** The digest of a file's content or a folder's listing. It ignores line ends, secrets and the layout of code and JSON. */
export function fileDigest(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return listingDigest(path);
    // Reading a pipe or a device would take its content from the code that opened it.
    if (!stats.isFile()) return 'special';
    if (stats.size > MAX_TEXT_BYTES) return bytesDigest(path);
    if (SCRIPT_FILE.test(path)) return readSyntax(path).digest;
    const text = readSource(path);
    if (text.includes('\ufffd')) return bytesDigest(path);
    return digestText((path.endsWith('.json') && compactJson(text)) || withoutSecrets(text, 'project'));
  } catch {
    return 'absent';
  }
}

function listingDigest(folder: string): string {
  const names = readdirSync(folder).flatMap((name) => (name.startsWith('.') ? [] : name.normalize()));
  return digestText(names.sort().join('/'));
}

function compactJson(text: string): string | undefined {
  try {
    return JSON.stringify(withoutKeys(parseExactly(text)));
  } catch {
    return undefined;
  }
}

function bytesDigest(file: string): string {
  const hash = createHash('sha256');
  for (const chunk of readChunks(file)) hash.update(chunk);
  return hash.digest('hex').slice(0, 16);
}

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
