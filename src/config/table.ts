import { sliceText } from '../redact/cut.ts';
import { InputError, type Problem } from '../util/errors.ts';
import { nearest } from '../util/suggest.ts';
import { csvLibrary } from './libraries.ts';
import { foldName } from './place.ts';
import { lineAt, plainForm, readText } from './text.ts';

/** A column that the header must have, by its name or any of several. Case, spaces and hyphens do not count. */
export type RequiredColumn = string | readonly string[];

export interface TableRow {
  line: number;
  /** One for each of the table's columns, without spaces around it. */
  cells: string[];
  /** The cell in a column, or '' if the table has no such column. */
  get(column: RequiredColumn): string;
}

export interface CsvTable {
  file: string;
  /** The header's line. */
  line: number;
  /** As written. */
  columns: string[];
  has(column: RequiredColumn): boolean;
  /** Those that are not empty. */
  rows: TableRow[];
}

type Grid = readonly (readonly string[])[];

/** How far down the header may be. */
export const MAX_TITLE_ROWS = 50;

const SEPARATORS = [',', ';', '\t', '|'];
const SEPARATOR_LINE = /^"?sep=(.)/i;

/** The rows below the header, which is the first row that names the required columns. `lines` has each row's line. */
export function buildTable(
  grid: Grid,
  file: string,
  required: readonly RequiredColumn[],
  lines?: readonly number[],
): CsvTable {
  const lineOf = (index: number): number => lines?.[index] ?? index + 1;
  const { index: headerIndex, missing } = findHeader(grid, required);
  const header = (grid[headerIndex] ?? []).map((cell) => plainForm(cell).trim());
  const line = lineOf(headerIndex);
  const columns = header.filter(Boolean);
  if (missing.length > 0)
    throw new InputError(missing.map((column) => ({ file, line, message: missingColumnMessage(column, columns) })));

  const problems: Problem[] = [];
  const positions = new Map<string, number>();
  for (const [position, name] of columns.entries()) {
    if (positions.has(foldName(name)))
      problems.push({ file, line, message: `Two columns are named "${name}". Keep one.` });
    positions.set(foldName(name), position);
  }
  const positionOf = (column: RequiredColumn): number | undefined =>
    namesOf(column)
      .map((name) => positions.get(foldName(name)))
      .find((position) => position !== undefined);

  // Unnamed columns on the left are a margin or an exported index. Anywhere else, they contain cells that have shifted.
  const margin = header.findIndex(Boolean);
  const rows: TableRow[] = [];
  for (let index = headerIndex + 1; index < grid.length; index++) {
    const row = grid[index] ?? [];
    const stray = row.find((cell, position) => position > margin && !header[position] && cell.trim());
    if (stray) {
      const message = `"${sliceText(stray.trim(), 0, 40)}" is in a column with no name. Name the column, or quote the cell that holds a separator.`;
      problems.push({ file, line: lineOf(index), message });
    }
    const cells = header.flatMap((name, position) => (name ? plainForm(row[position] ?? '').trim() : []));
    if (!cells.some(Boolean) || cells.every((cell, position) => cell === columns[position])) continue;
    rows.push({ line: lineOf(index), cells, get: (column) => cells[positionOf(column) ?? -1] ?? '' });
  }
  if (problems.length > 0) throw new InputError(problems);
  return { file, line, columns, has: (column) => positionOf(column) !== undefined, rows };
}

/** The first row that lacks the fewest of the required columns. */
export function findHeader(
  grid: Grid,
  required: readonly RequiredColumn[],
): { index: number; missing: readonly RequiredColumn[] } {
  const candidates = grid.slice(0, MAX_TITLE_ROWS).flatMap((row, index) => {
    const names = new Set(row.map(foldName).filter(Boolean));
    const missing = required.filter((column) => !namesOf(column).some((name) => names.has(foldName(name))));
    return names.size > 0 ? { index, missing } : [];
  });
  return candidates.sort((a, b) => a.missing.length - b.missing.length)[0] ?? { index: 0, missing: required };
}

function namesOf(column: RequiredColumn): readonly string[] {
  return typeof column === 'string' ? [column] : column;
}

function missingColumnMessage(column: RequiredColumn, columns: readonly string[]): string {
  const [name = ''] = namesOf(column);
  const near = columns.find((written) => nearest(written, [name]));
  return `The header has no column "${name}". ${near ? `Rename "${near}".` : 'Add it.'}`;
}

/** Reads a CSV or TSV file whose header names the required columns. Messages call the file `name`. */
export async function readTable(
  file: string,
  required: readonly RequiredColumn[],
  name: string = file,
): Promise<CsvTable> {
  return parseTable(readText(file, name), required, name);
}

/** As `readTable`, for text that was read in another way. */
export function parseTable(whole: string, required: readonly RequiredColumn[], name: string): CsvTable {
  // Excel's hint is blanked, not cut, so that lines keep their numbers.
  const declared = SEPARATOR_LINE.exec(whole)?.[1];
  const text = declared ? whole.replace(/^.*/, '') : whole;
  const delimiter = declared ?? findSeparator(text, required);
  const { data, errors } = csvLibrary().parse<string[]>(withoutPadding(text, delimiter), { delimiter, newline: '\n' });

  let line = 1;
  const lines = data.map((row) => {
    const start = line;
    for (const cell of row) line += lineAt(cell, cell.length) - 1;
    line++;
    return start;
  });
  const [error] = errors;
  if (error) {
    const message =
      'A quote is not closed, or has text after it. Put the whole cell in quotes, and write "" for each quote inside.';
    throw new InputError({ file: name, line: lines[error.row ?? 0], message });
  }
  return buildTable(data, name, required, lines);
}

/** The separator that reveals the header. Counting separators, as the library would, is misled by titles and prose. */
function findSeparator(text: string, required: readonly RequiredColumn[]): string {
  const trials = SEPARATORS.map((delimiter) => {
    const options = { delimiter, newline: '\n', preview: MAX_TITLE_ROWS, fastMode: false } as const;
    const { data } = csvLibrary().parse<string[]>(text, options);
    const { index, missing } = findHeader(data, required);
    return { delimiter, missing: missing.length, width: data[index]?.length ?? 0 };
  });
  return trials.sort((a, b) => a.missing - b.missing || b.width - a.width)[0]?.delimiter ?? ',';
}

/** People type `a, "b, c"`. The library sees a quoted cell only if the quote comes straight after the separator. */
function withoutPadding(text: string, delimiter: string): string {
  if (!/ "|" /.test(text)) return text;
  const separator = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(new RegExp(`(^|${separator}) *("[^"]*(?:""[^"]*)*") *(?=${separator}|$)`, 'gm'), '$1$2');
}
