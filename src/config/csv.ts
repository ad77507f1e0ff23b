import { InputError } from '../util/errors.ts';
import { csvLibrary } from './libraries.ts';
import { buildTable, type Column, findHeader, MAX_TITLE_ROWS, type Table } from './table.ts';
import { lineAt, readText } from './text.ts';

const SEPARATORS = [',', ';', '\t', '|'];
const SEPARATOR_LINE = /^"?sep=(.)/i;

/** Reads a CSV or TSV file whose header names the required columns. Messages call the file `name`. */
export async function readTable(file: string, required: readonly Column[], name: string = file): Promise<Table> {
  // Excel's hint is blanked, not cut, so that lines keep their numbers.
  const whole = readText(file, name);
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
function findSeparator(text: string, required: readonly Column[]): string {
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
