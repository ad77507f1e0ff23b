import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { MEBIBYTE } from '../config/text.ts';
import { withoutKeys, withoutSecrets } from '../redact/secrets.ts';
import { digestText } from '../util/digest.ts';
import { parseExactly } from '../util/exact-json.ts';
import { readSyntax } from './syntax-cache.ts';

export const SCRIPT_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;

const MAX_TEXT_BYTES = 32 * MEBIBYTE;

/** Of what a file says or a folder lists, whatever its line ends, its secrets, or the layout of code and JSON. */
export function fileDigest(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) return listingDigest(path);
    // Reading a pipe or a device would take its content from the code that opened it.
    if (!stats.isFile()) return 'special';
    if (stats.size > MAX_TEXT_BYTES) return bytesDigest(path);
    if (SCRIPT_FILE.test(path)) return readSyntax(path).digest;
    const text = new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n');
    if (text.includes('\ufffd')) return bytesDigest(path);
    return digestText((path.endsWith('.json') && compactJson(text)) || withoutSecrets(text));
  } catch {
    return 'absent';
  }
}

function listingDigest(folder: string): string {
  const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
  return digestText(
    names
      .map((name) => name.normalize())
      .sort()
      .join('/'),
  );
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
  const chunk = Buffer.allocUnsafe(MEBIBYTE);
  const descriptor = openSync(file, 'r');
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      hash.update(chunk.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex').slice(0, 16);
}
