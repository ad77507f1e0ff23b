import { stripVTControlCharacters } from 'node:util';
import { withoutSecrets } from '../redact/secrets.ts';
import { shorten } from '../util/text.ts';
import { printable } from './terminal.ts';

/** With these, a whole summary stays under the 65,536 characters of a comment on GitHub. */
const MAX_ITEMS = 12;
const MAX_PROSE = 400;
const MAX_CODE = 160;

/** For users' own text. Nothing in a code span is markup, a link or a mention. */
export function code(text: string): string {
  const line = oneLine(text, MAX_CODE);
  const longest = Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return /^[^` ](.*[^` ])?$/.test(line) ? fence + line + fence : `${fence} ${line} ${fence}`;
}

/** For our sentences, which may hold names. Escapes do not stop links and mentions, but a word joiner does. */
export function prose(text: string): string {
  return oneLine(text, MAX_PROSE)
    .replace(/[\\`*_[\]<>|~&#$]|^[-+=]|(?<=^\d+)[.)](?= )/g, '\\$&')
    .replace(/[@#]|:(?=\S)|(?<=www)(?=\.)/gi, '$&\u2060');
}

/** A heading over a list, or nothing when it is empty. */
export function list(heading: string, items: readonly string[]): string {
  if (items.length === 0) return '';
  const rest = items.length > MAX_ITEMS ? [`and ${(items.length - MAX_ITEMS).toLocaleString('en')} more`] : [];
  return `### ${heading}\n\n${bullets([...items.slice(0, MAX_ITEMS), ...rest])}`;
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

function oneLine(text: string, limit: number): string {
  return shorten(stripVTControlCharacters(printable(withoutSecrets(text))), limit).toWellFormed();
}
