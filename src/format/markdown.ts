import { stripVTControlCharacters } from 'node:util';
import { shorten } from '../redact/cut.ts';
import { withoutSecrets } from '../redact/secrets.ts';
import { grouped } from '../util/text.ts';
import { type Layout, type Row, splitRow } from './layout.ts';
import { printable } from './terminal.ts';

/** With these, a whole summary stays under the 65,536 characters of a comment on GitHub. */
const MAX_ITEMS = 12;
const MAX_PROSE = 400;
const MAX_CODE = 160;

export const MARKDOWN: Layout = {
  sentences: (...parts) =>
    parts.map(([style, text]) => (style === 'yellow' ? `**${prose(text)}**` : prose(text))).join('\n\n'),
  facts: (rows) => bullets(rows.map(([label, value]) => `**${label}:** ${prose(value)}`)),
  table: (headings, rows) =>
    [headings.map(prose), headings.map(() => '---'), ...rows.map((row) => row.map(prose))]
      .map((cells) => `| ${cells.join(' | ')} |`)
      .join('\n'),
  section: (heading, rows) => list(heading, rows, itemText),
};

/** For users' own text. Nothing in a code span is markup, a link or a mention. */
export function code(text: string): string {
  const line = oneLine(text, MAX_CODE);
  const longest = Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return /^[^` ](.*[^` ])?$/.test(line) ? fence + line + fence : `${fence} ${line} ${fence}`;
}

/** For our sentences, which may contain names. Escapes do not stop links and mentions, but a word joiner does. */
export function prose(text: string): string {
  return oneLine(text, MAX_PROSE)
    .replace(/[\\`*_[\]<>|~&#$]|^[-+=]|(?<=^\d+)[.)](?= )/g, '\\$&')
    .replace(/[@#]|:(?=\S)|(?<=www)(?=\.)/gi, '$&\u2060');
}

/** A heading over a list, or nothing when it is empty. */
export function list<Item>(heading: string, items: readonly Item[], toMarkdown: (item: Item) => string): string {
  if (items.length === 0) return '';
  const rest = items.length > MAX_ITEMS ? [`and ${grouped(items.length - MAX_ITEMS)} more`] : [];
  return `### ${heading}\n\n${bullets([...items.slice(0, MAX_ITEMS).map(toMarkdown), ...rest])}`;
}

function itemText(row: Row): string {
  const { cells, quotes } = splitRow(row);
  const [name = '', ...rest] = cells;
  const text = rest.length > 0 ? `${code(name)} ${prose(rest.filter(Boolean).join('; '))}`.trim() : prose(name);
  return [text, ...quotes.map(code)].join('\n  - ');
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

function oneLine(text: string, limit: number): string {
  return shorten(stripVTControlCharacters(printable(withoutSecrets(text))), limit).toWellFormed();
}
