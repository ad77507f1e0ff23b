import { styleText } from 'node:util';

type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow' | 'cyan';

const hasColour = process.stdout.isTTY ? process.stdout.hasColors() : false;
// Private-use characters stand for styles until the text is printed, so that every real escape can be disarmed then.
const STYLES: Style[] = ['bold', 'dim', 'green', 'red', 'yellow', 'cyan'];
const FIRST_MARK = 0xf8f0;
const END_MARK = '\uf8fe';
const MARKS = /[\uf8f0-\uf8f5\uf8fe]/g;
const STYLED = /([\uf8f0-\uf8f5])([^\uf8f0-\uf8f5\uf8fe]*)\uf8fe/g;
const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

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
  const widthOf = (cell: string): number => cell.replace(MARKS, '').length;
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const padded = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => (indent + row.map(padded).join('  ')).trimEnd()).join('\n');
}

/** A heading over aligned rows, or nothing when there are none. Rows past `most` are only counted. */
export function section(heading: string, rows: readonly (readonly string[])[], most = 12): string {
  if (rows.length === 0) return '';
  const rest = rows.length > most ? `\n  ${paint('dim', `and ${rows.length - most} more; --json has them all`)}` : '';
  return `${paint('bold', heading)}\n${table(rows.slice(0, most), '  ')}${rest}`;
}

/** Joins the parts that are there, with a blank line between. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}
