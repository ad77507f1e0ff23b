import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { InputError, messageOf } from '../util/errors.ts';
import { unobserved } from '../util/files.ts';

export const MEBIBYTE = 2 ** 20;
const MAX_BYTES = 256 * MEBIBYTE;
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/m;
const NOT_UTF8 = 'This is not UTF-8 text. Save it again as UTF-8 (in Excel: Save As, "CSV UTF-8").';

/** A file's text, without a byte-order mark and with `\n` line ends. Messages call the file `name`. */
export function readText(file: string, name: string = file, maxBytes: number = MAX_BYTES): string {
  return decodeText(
    unobserved(() => readBytes(file, name, maxBytes)),
    name,
  );
}

/** As `readText`, for bytes that were read in another way. */
export function decodeText(bytes: Buffer, name: string): string {
  // UTF-16 without a byte-order mark is valid UTF-8, full of zeros.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new InputError({ file: name, message: NOT_UTF8 });
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  const marker = CONFLICT_MARKER.exec(text);
  if (!marker) return text;
  const message = 'This is a merge-conflict marker. Finish the merge.';
  throw new InputError({ file: name, line: lineAt(text, marker.index), message });
}

/** One form for text that looks the same: `\n` line ends, composed accents, and no half of an emoji. */
export function plainForm(text: string): string {
  return text.replace(/\r\n?/g, '\n').toWellFormed().normalize();
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf('\n'); end !== -1 && end < offset; end = text.indexOf('\n', end + 1)) line++;
  return line;
}

function readBytes(file: string, name: string, maxBytes: number): Buffer {
  try {
    if (statSync(file).size <= maxBytes) return readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const message = code === 'ENOENT' ? 'There is no such file.' : `This cannot be read: ${messageOf(error)}`;
    throw new InputError({ file: name, message }, { cause: error });
  }
  const message = `This file is over the limit of ${maxBytes / MEBIBYTE} MiB for its format. Split it.`;
  throw new InputError({ file: name, message });
}
