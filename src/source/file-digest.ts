import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { MEBIBYTE } from '../config/text.ts';
import { withoutKeys, withoutSecrets } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import { parseExactly } from '../util/exact-json.ts';
import { readChunks } from '../util/files.ts';
import { readSource, readSyntax } from './syntax-cache.ts';

export const SCRIPT_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;

const MAX_TEXT_BYTES = 32 * MEBIBYTE;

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
    return digestText((path.endsWith('.json') && compactJson(text)) || withoutSecrets(text));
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
