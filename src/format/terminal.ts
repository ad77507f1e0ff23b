import { createRequire } from 'node:module';
import { styleText } from 'node:util';
import { type Layout, type Row, type Style, splitRow } from './layout.ts';

const hasColour = process.stdout.isTTY ? process.stdout.hasColors() : false;
// Private-use characters stand for styles until the text is printed, so that every real escape can be disarmed then.
const STYLES: Style[] = ['bold', 'dim', 'green', 'red', 'yellow', 'cyan'];
const FIRST_MARK = 0xf8f0;
const END_MARK = '\uf8fe';
const MARKS = /[\uf8f0-\uf8f5\uf8fe]/g;
const STYLED = /([\uf8f0-\uf8f5])([^\uf8f0-\uf8f5\uf8fe]*)\uf8fe/g;
const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
/** ASCII and Sparring's own symbols, which take one column each. */
const NARROW = /^[ -~·×…→]*$/;

let stringWidth: typeof import('string-width') | undefined;

export const TERMINAL: Layout = {
  sentences: (...parts) => lines(...parts.map(([style, text]) => paint(style, text))),
  facts: table,
  table: (headings, rows) => table([headings.map((heading) => paint('bold', heading)), ...rows]),
  section,
};

/** Styles do not nest. */
export function paint(style: Style, text: string): string {
  return hasColour ? String.fromCharCode(FIRST_MARK + STYLES.indexOf(style)) + text + END_MARK : text;
}

/** Text from a conversation cannot move the cursor or restyle the terminal. */
export function printable(text: string): string {
  const safe = text.replaceAll('\r\n', '\n').replace(CONTROLS, '\ufffd');
  if (!hasColour) return safe;
  const style = (_: string, mark: string, inner: string): string =>
    styleText(STYLES[mark.charCodeAt(0) - FIRST_MARK] ?? 'bold', inner);
  return safe.replace(STYLED, style).replace(MARKS, '');
}

/** Rows with their columns aligned. */
export function table(rows: readonly (readonly string[])[], indent = ''): string {
  return aligned(rows, indent).join('\n');
}

/** A heading over aligned rows, or nothing when there are none. Rows past `max` are only counted. */
export function section(heading: string, rows: readonly Row[], max = 12): string {
  if (rows.length === 0) return '';
  const shown = rows.slice(0, max).map(splitRow);
  const texts = aligned(
    shown.map(({ cells }) => cells),
    '  ',
  );
  return lines(
    paint('bold', heading),
    ...shown.flatMap(({ quotes }, index) => [texts[index], ...quotes.map((quote) => `    ${quote}`)]),
    rows.length > max && paint('dim', `  and ${rows.length - max} more; --json has them all`),
  );
}

function aligned(rows: readonly (readonly string[])[], indent: string): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const padded = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => (indent + row.map(padded).join('  ')).trimEnd());
}

/** Loading string-width takes 25 ms, so only text that needs it pays. */
function widthOf(cell: string): number {
  const text = cell.replace(MARKS, '');
  if (NARROW.test(text)) return text.length;
  stringWidth ??= createRequire(import.meta.url)('string-width') as typeof import('string-width');
  return stringWidth.default(text);
}

/** Joins the parts that are there, with a blank line between. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}
